package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/oribi-db/oribi/internal/fileset"
)

const (
	// defaultBlockSize lets a block and the positions of its cells stay in the second-level cache.
	defaultBlockSize = 512 << 10
	// maxRecordSize keeps an unclosed quote from drawing a whole file into memory.
	maxRecordSize = 64 << 20

	byteOrderMark = "\ufeff"
)

// CutCompression splits off the ending .gz or .zst of a file's name, and returns it in lower case.
func CutCompression(name string) (rest, ending string) {
	if ending = strings.ToLower(path.Ext(name)); ending == ".gz" || ending == ".zst" {
		return name[:len(name)-len(ending)], ending
	}
	return name, ""
}

// A stream hands out the text of a file in blocks of whole records.
type stream struct {
	input     io.Reader
	close     func()
	isPlain   bool // the text is the file's very bytes
	blockSize int

	pending []byte // read but not yet handed out
	ended   bool   // nothing follows pending
	offset  int64  // of pending
	line    int    // likewise
}

func openStream(file fileset.File, handle fileset.Handle, syntax *Syntax) (*stream, error) {
	s := &stream{input: handle, close: func() {}, blockSize: defaultBlockSize, line: 1}
	switch _, ending := CutCompression(file.Name); ending {
	case ".gz":
		input, err := gzip.NewReader(handle)
		if err != nil {
			return nil, fmt.Errorf("it is not in gzip format: %w", err)
		}
		s.input = input
	case ".zst":
		input, err := zstd.NewReader(handle, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		s.input, s.close = input, input.Close
	default:
		if s.isPlain = file.Regular; s.isPlain {
			s.blockSize = int(min(defaultBlockSize, file.Size+1))
		}
	}
	if syntax.blockSize > 0 {
		s.blockSize = syntax.blockSize
	}
	return s, s.decode(syntax.Encoding)
}

func (s *stream) decode(name string) error {
	if name == "" {
		return nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return fmt.Errorf("unknown encoding %q; write a name such as 'windows-1252', 'utf-16' or 'shift_jis'", name)
	}
	if encoding != unicode.UTF8 {
		s.input, s.isPlain = transform.NewReader(s.input, unicode.BOMOverride(encoding.NewDecoder())), false
	}
	return nil
}

// fill reads on until text has size bytes or the input ends.
func (s *stream) fill(text []byte, size int) ([]byte, error) {
	text = slices.Grow(text, max(size-len(text), 0))
	for len(text) < size && !s.ended {
		n, err := s.input.Read(text[len(text):size])
		text, s.ended = text[:len(text)+n], errors.Is(err, io.EOF)
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, errors.New("it is cut short")
		} else if err != nil && !s.ended {
			return nil, err
		}
	}
	return text, nil
}

// peek returns at least size bytes of the text that is left, unless that is shorter.
func (s *stream) peek(size int) (_ []byte, err error) {
	s.pending, err = s.fill(s.pending, size)
	return s.pending, err
}

// skip drops text that peek has returned.
func (s *stream) skip(size int) {
	s.advance(s.pending[:size])
	s.pending = s.pending[size:]
}

func (s *stream) advance(past []byte) {
	s.offset, s.line = s.offset+int64(len(past)), s.line+countLines(past)
}

func (s *stream) isDone() bool { return s.ended && len(s.pending) == 0 }

// next returns the next block and its text, which lies in buffer if that has the room. At the end, the block is empty.
func (s *stream) next(buffer []byte, by splitter) (b block, text []byte, err error) {
	b, text = block{offset: s.offset, line: s.line}, append(buffer[:0], s.pending...)
	for size := s.blockSize; b.size == 0; size *= 2 {
		if size > maxRecordSize {
			return b, nil, errLongRecord(s.line)
		}
		if text, err = s.fill(text, size); err != nil {
			return b, nil, err
		}
		if s.ended && len(text) <= size {
			b.size = len(text)
			break
		}
		b.size = by.cut(text[:size])
	}
	s.pending = append(s.pending[:0], text[b.size:]...)
	s.advance(text[:b.size])
	return b, text[:b.size], nil
}

func errLongRecord(line int) error {
	return fmt.Errorf("line %d: the record is longer than %d MB; a quote may not be closed", line, maxRecordSize>>20)
}

// countLines counts line ends: LF, or CR in text that has no LF.
func countLines(text []byte) int {
	if count := bytes.Count(text, []byte("\n")); count > 0 {
		return count
	}
	return bytes.Count(text, []byte("\r"))
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

// pastLineEnd returns the position after the line end at text[at], which may be CR LF.
func pastLineEnd(text []byte, at int) int {
	if at+1 < len(text) && text[at] == '\r' && text[at+1] == '\n' {
		at++
	}
	return min(at+1, len(text))
}

// lastLineEnd returns the position after the last line end of text[from:to], or 0 if it has none.
// It leaves out a CR at the very end of text, as an LF may follow.
func lastLineEnd(text []byte, from, to int) int {
	for at := to - 1; at >= from; at-- {
		if text[at] == '\n' || text[at] == '\r' && at+1 < len(text) {
			return at + 1
		}
	}
	return 0
}
