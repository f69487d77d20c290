package engine

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/oribi-db/oribi/internal/parquet"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/internal/textfile"
)

// maxFileStats bounds how many files' samples are kept.
const maxFileStats = 64

// files is the part of the file system that SQL may read and write.
type files struct {
	system fs.FS    // nil if SQL may read nothing
	root   *os.Root // nil if SQL may read nothing or everything
	names  []string // the root's absolute paths, with and without links

	footers parquet.Footers
	surveys textfile.Cache

	mu    sync.Mutex
	stats map[string]*stats.Handle
}

func openFiles(options Options) (*files, error) {
	switch {
	case options.AllFiles && options.Files != "":
		return nil, errors.New("the options Files and AllFiles exclude each other")
	case options.AllFiles:
		return &files{system: hostFiles{}}, nil
	case options.Files == "":
		return &files{}, nil
	}
	absolute, err := filepath.Abs(options.Files)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(absolute)
	if err != nil {
		return nil, fmt.Errorf("the directory for files: %w", err)
	}
	f := &files{system: root.FS(), root: root, names: []string{absolute}}
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		f.names = append(f.names, resolved)
	}
	return f, nil
}

func (f *files) close() error {
	if f.root == nil {
		return nil
	}
	return f.root.Close()
}

// hostFiles is the whole file system, under the host's own paths.
type hostFiles struct{}

func (hostFiles) Open(name string) (fs.File, error) { return os.Open(name) }

// resolve turns a path in SQL into a name in f.system. It is os.Root that keeps links
// from leading out; this check only gives the plain cases a plain message.
func (f *files) resolve(path string) (string, error) {
	if f.system == nil {
		return "", fmt.Errorf("cannot reach %q: SQL reaches no file unless the database is opened with a directory for files", path)
	}
	if f.root == nil {
		return filepath.ToSlash(path), nil
	}
	name := filepath.Clean(path)
	for _, root := range f.names {
		if relative, err := filepath.Rel(root, name); err == nil && filepath.IsLocal(relative) {
			name = relative
		}
	}
	if !filepath.IsLocal(name) {
		return "", fmt.Errorf("cannot reach %q: it is outside the directory for files", path)
	}
	return filepath.ToSlash(name), nil
}

// statsOf spares each query the sampling of its files. Statistics only pick plans, so
// those of a file that was replaced by one of the same shape do no harm.
func (f *files) statsOf(names []string, data source.Table) *stats.Handle {
	key := fmt.Sprint(names, data.Rows(), data.Fields())
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stats[key] == nil {
		if f.stats == nil || len(f.stats) == maxFileStats {
			f.stats = map[string]*stats.Handle{}
		}
		f.stats[key] = &stats.Handle{}
	}
	return f.stats[key]
}

// replace makes a file appear whole or not at all: write fills a hidden one beside it, which then takes its name.
func (f *files) replace(path string, write func(*os.File) error) (err error) {
	name, err := f.resolve(path)
	if err != nil {
		return err
	}
	folder, err := f.openFolder(filepath.Dir(name))
	if err != nil {
		return writeError(path, err)
	}
	defer folder.Close()
	name = filepath.Base(name)
	old, err := folder.Lstat(name)
	if err == nil && !old.Mode().IsRegular() {
		return writeError(path, errors.New("it is a directory, a link or a device"))
	}
	temporary := ".oribi-" + rand.Text() + ".tmp"
	out, err := folder.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return writeError(path, err)
	}
	defer func() { _ = folder.Remove(temporary) }() // It is gone unless something has failed already.
	defer out.Close()
	if old != nil { // A private file stays private.
		err = out.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = write(out)
	}
	if err == nil {
		err = out.Close()
	}
	if err == nil {
		err = folder.Rename(temporary, name)
	}
	return writeError(path, err)
}

func (f *files) openFolder(name string) (*os.Root, error) {
	if f.root == nil {
		return os.OpenRoot(name)
	}
	return f.root.OpenRoot(name)
}

// writeError names the file that was asked for, and not the hidden one.
func writeError(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %q: %w", path, err)
}
