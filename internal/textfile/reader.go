package textfile

import (
	"errors"
	"fmt"

	"github.com/klauspost/compress/snappy"
	"github.com/zeebo/xxh3"

	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/textvalue"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A reader steps through morsels. It fetches a block when a column of it is first asked for.
type reader struct {
	table   *Table
	fields  []int
	account *memory.Account
	parsers []*textvalue.Parser

	morsel     morsel
	start, end int // the batch's rows within the block

	file     *file // that handle and splitter are for
	handle   fileset.Handle
	splitter splitter
	loaded   *block // that the splitter holds
	text     []byte
}

// Seek implements source.Reader.
func (r *reader) Seek(morsel int) error {
	r.morsel, r.start, r.end = r.table.morsels[morsel], 0, 0
	return nil
}

// Next implements source.Reader.
func (r *reader) Next(limit int) (int, error) {
	r.start, r.end = r.end, min(r.morsel.block.rows, r.end+limit)
	return r.end - r.start, nil
}

// Column parses the given rows of a column of the batch.
func (r *reader) Column(column int, rows []int32) (vector.Loader, error) {
	values, err := r.parse(column, rows)
	if err != nil {
		return nil, r.table.format.Error(r.morsel.file.Name, err)
	}
	return compute.Loader(values), nil
}

func (r *reader) parse(column int, rows []int32) (_ *vector.Vector, err error) {
	f, field, n := r.morsel.file, r.table.fields[r.fields[column]], r.end-r.start
	if r.parsers[column] == nil {
		if r.parsers[column], err = textvalue.NewParser(field.Type); err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
	}
	inFile := f.columns.Of(r.fields[column])
	if inFile < 0 {
		return r.parsers[column].Parse(textvalue.Form{}, nil, nil, 0, n)
	}
	if err := r.load(); err != nil {
		return nil, err
	}
	if rows == nil {
		rows = compute.Identity(n)
	}
	text, cells := r.splitter.cells(inFile, int32(r.start), rows)
	values, err := r.parsers[column].Parse(f.forms[inFile], text, cells, int32(r.start), n)
	if failure, ok := errors.AsType[*textvalue.Error](err); ok {
		line := r.loaded.line + countLines(r.text[:r.splitter.offsetOf(failure.Row)])
		return nil, fmt.Errorf("line %d, column %q: %w", line, field.Name, err)
	}
	return values, err
}

// load fetches and splits the morsel's block.
func (r *reader) load() (err error) {
	b := r.morsel.block
	if r.loaded == b {
		return nil
	}
	r.loaded = nil
	if err := r.use(r.morsel.file); err != nil {
		return err
	}
	if b.size > cap(r.text) {
		memory.Free(r.account, r.text)
		// The spare room is for cells that must be unescaped.
		if r.text, err = memory.Alloc[byte](r.account, b.size+b.size/4); err != nil {
			return err
		}
	}
	if r.text = r.text[:b.size]; b.kept != nil {
		_, err = snappy.Decode(r.text, b.kept)
	} else if err = r.handle.Fill(r.text, b.offset); err == nil && xxh3.Hash(r.text) != b.checksum {
		err = fileset.ErrChanged
	}
	if err == nil {
		_, err = r.splitter.split(r.text)
	}
	if err == nil {
		r.loaded = b
	}
	return err
}

func (r *reader) use(f *file) (err error) {
	if r.file == f {
		return nil
	}
	r.handle.Close()
	if r.file = nil; !f.isKept {
		if r.handle, err = f.Reopen(); err != nil {
			return err
		}
	}
	r.file, r.splitter = f, f.grammar.newSplitter(f.names, r.splitter)
	return nil
}

// Close implements source.Reader.
func (r *reader) Close() {
	r.handle.Close()
	memory.Free(r.account, r.text)
	r.file, r.loaded, r.text = nil, nil, nil
}
