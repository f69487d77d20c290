// Package fileset holds what the readers of all file formats share: finding the
// files of a pattern, opening them, and uniting their columns by name.
//
//	patterns ─ Match ─▶ names ─ Open ─▶ File, Handle ─ (a format) ─▶ fields ─ Union ─▶ one table
package fileset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

// ErrChanged says that a file is no longer what the query was planned for.
var ErrChanged = errors.New("it changed while it was being read")

// A Format is the name of a file format, for messages.
type Format string

// Error returns an error that names a file.
func (f Format) Error(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read %s file %q: %w", f, name, err)
}

// Match lists the files that patterns name or match, as in fs.Glob. A file whose very name is the pattern wins.
func (f Format) Match(files fs.FS, patterns []string) ([]string, error) {
	var names []string
	for _, pattern := range patterns {
		if _, err := fs.Stat(files, pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
			names = append(names, pattern)
			continue
		}
		matches, err := fs.Glob(files, pattern)
		if err != nil {
			return nil, f.Error(pattern, err)
		}
		before := len(names)
		for _, name := range matches {
			if info, err := fs.Stat(files, name); err != nil || !info.IsDir() {
				names = append(names, name)
			}
		}
		if len(names) == before {
			return nil, fmt.Errorf("no file matches %q", pattern)
		}
	}
	return names, nil
}

// A File is a file as it was when it was first opened.
type File struct {
	System   fs.FS
	Name     string
	Size     int64
	Modified time.Time
	Regular  bool // it is not a pipe or a device
}

// Open opens a file that is not a directory.
func Open(files fs.FS, name string) (File, Handle, error) {
	opened, err := files.Open(name)
	if err != nil {
		return File{}, Handle{}, err
	}
	handle := Handle{opened}
	info, err := opened.Stat()
	if err == nil && info.IsDir() {
		err = errors.New("it is a directory")
	}
	if err != nil {
		handle.Close()
		return File{}, Handle{}, err
	}
	return File{System: files, Name: name, Size: info.Size(), Modified: info.ModTime(), Regular: info.Mode().IsRegular()}, handle, nil
}

// Reopen opens the file again, unless it has changed.
func (f *File) Reopen() (Handle, error) {
	now, handle, err := Open(f.System, f.Name)
	if err == nil && (now.Size != f.Size || !now.Modified.Equal(f.Modified)) {
		handle.Close()
		return Handle{}, ErrChanged
	}
	return handle, err
}

// A Handle is an open file, for one goroutine. The zero value is a closed one.
type Handle struct{ file fs.File }

// Read implements io.Reader.
func (h Handle) Read(into []byte) (int, error) { return h.file.Read(into) }

// Fill fills into with the bytes at offset.
func (h Handle) Fill(into []byte, offset int64) error {
	switch file := h.file.(type) {
	case io.ReaderAt:
		if n, err := file.ReadAt(into, offset); n < len(into) {
			return err
		}
		return nil
	case io.ReadSeeker:
		if _, err := file.Seek(offset, io.SeekStart); err != nil {
			return err
		}
		_, err := io.ReadFull(file, into)
		return err
	}
	return errors.New("it can only be read from start to end")
}

// Close closes the file, if it is open.
func (h *Handle) Close() {
	if h.file != nil {
		_ = h.file.Close() // nothing was written, so nothing can be lost
		h.file = nil
	}
}
