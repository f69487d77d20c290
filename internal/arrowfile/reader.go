package arrowfile

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

// A reader steps through morsels. It decodes a batch when a column of it is first asked for.
type reader struct {
	table   *Table
	fields  []int
	columns []column
	decoder decoder

	morsel     morsel
	start, end int
	record     arrow.Record // of the morsel, or nil
}

// A column loads a batch of one field.
type column struct {
	arrowio.Window
	sqlType         types.Type
	loaded, widened vector.Vector
}

// Seek implements source.Reader.
func (r *reader) Seek(index int) error {
	if next := r.table.morsels[index]; next != r.morsel {
		r.morsel, r.record = next, nil
		for i := range r.columns {
			r.columns[i].Column = nil
		}
	}
	r.start, r.end = 0, 0
	return nil
}

// Next implements source.Reader.
func (r *reader) Next(limit int) (int, error) {
	r.start, r.end = r.end, min(int(r.morsel.batch.rows), r.end+limit)
	return r.end - r.start, nil
}

// Column implements source.Reader.
func (r *reader) Column(index int, _ []int32) (vector.Loader, error) {
	c, field := &r.columns[index], r.table.fields[r.fields[index]]
	c.sqlType, c.Start, c.Len = field.Type, r.start, r.end-r.start
	if inFile := r.morsel.file.columns.Of(r.fields[index]); inFile >= 0 && c.Column == nil {
		if err := r.check(c, inFile); err != nil {
			return nil, fileFormat.Error(r.morsel.file.Name, err)
		}
	}
	if c.Column == nil {
		c.loaded.SetConst(field.Type, vector.NullValue, c.Len)
		return compute.Loader(&c.loaded), nil
	}
	return c, nil
}

// check gives c its values, unless they are of Arrow's null type.
func (r *reader) check(c *column, inFile int) (err error) {
	if r.record == nil {
		if r.record, err = r.decoder.decode(r.morsel); err != nil {
			return err
		}
	}
	values := r.record.Column(inFile)
	if values.DataType().ID() == arrow.NULL {
		return nil
	}
	if _, ok := r.morsel.file.schema.decimals[inFile]; ok {
		values = signed(values)
	}
	chunks, err := arrowio.NewColumns(values)
	if err == nil && int64(values.Len()) < r.morsel.batch.rows {
		err = damaged("it has fewer rows than its batch")
	}
	if err != nil {
		return fmt.Errorf("column %q: %w", r.record.ColumnName(inFile), err)
	}
	c.Column = chunks[0]
	return nil
}

// Load implements vector.Loader.
func (c *column) Load(out *vector.Vector, rows []int32) {
	c.Window.Load(out, rows)
	// Whoever kept the values would keep the batch, which the memory limit no longer counts.
	if out.Stable = false; c.sqlType == types.Double && out.ValueKind() == vector.KindFloat32 {
		doubles := compute.Doubles(&c.widened, compute.Flatten(&c.loaded, out))
		compute.Gather(out, doubles, compute.Identity(doubles.Len))
	}
}

// Close implements source.Reader.
func (r *reader) Close() { r.decoder.close() }
