package parquet

import (
	"fmt"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// A pageForm says how the values of the current page are held.
type pageForm uint8

const (
	formNulls   pageForm = iota // there are none
	formFlat                    // all decoded, in chunkReader.flat
	formCodes                   // still encoded, in chunkReader.codes
	formStrings                 // still encoded, in chunkReader.strings
)

// A chunkReader moves forward through the pages of one column in one row group.
type chunkReader struct {
	input  *input
	column *column
	codec  format.CompressionCodec
	rows   int // in the row group

	first, offset, limit int64 // where the chunk starts, the current page ends, and the chunk ends
	location             pageLocation
	dictionary           dictionary

	// The current page.
	start, end int           // its rows
	valid      vector.Bitmap // nil if it has no NULLs, or nothing else
	form       pageForm
	flat       vector.Vector
	codes      hybrid
	strings    stringCursor

	lead                              int // what would have aligned the values of the last page
	body, levels, expanded, converted buffer
}

func (c *chunkReader) buffers() [6]*buffer {
	return [...]*buffer{&c.body, &c.levels, &c.expanded, &c.converted, &c.dictionary.body, &c.dictionary.converted}
}

// begin moves to the start of a column's chunk, and reads nothing yet.
func (c *chunkReader) begin(m morsel, column *column) error {
	if column.unsupported != "" {
		return fmt.Errorf("it is %s, which is not supported", column.unsupported)
	}
	meta := &m.group.Chunks[column.leaf].Meta
	c.codec = meta.Codec
	c.column, c.rows, c.offset = column, int(m.group.Rows), meta.DataOffset
	if 0 < meta.DictionaryOffset && meta.DictionaryOffset < c.offset {
		c.offset = meta.DictionaryOffset
	}
	if c.offset < 0 || meta.Size < 0 || meta.Size > m.file.Size-c.offset {
		return damaged("the column lies outside it")
	}
	c.first, c.limit = c.offset, c.offset+meta.Size
	c.rewind()
	c.dictionary.reset()
	return checkCodec(meta.Codec)
}

// rewind goes back to before the first page.
func (c *chunkReader) rewind() { c.offset, c.start, c.end = c.first, 0, 0 }

// seek loads the page that holds a row, reading only the headers of those before it.
func (c *chunkReader) seek(row int) error {
	for header := &c.location.header; ; {
		if c.offset >= c.limit {
			return damaged("its pages hold %d of %d rows", c.end, c.rows)
		}
		if err := c.input.readHeader(&c.location, c.offset, c.limit); err != nil {
			return err
		}
		c.offset = c.location.end()
		rows := 0
		switch {
		case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid && c.end == 0:
			c.dictionary.location = c.location
		case header.Type == format.DataPage && header.DataPageHeader.Valid:
			rows = int(header.DataPageHeader.V.NumValues)
		case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
			rows = int(header.DataPageHeaderV2.V.NumValues)
		case header.Type != format.IndexPage:
			return damaged("the page at byte %d has the unexpected type %d", c.location.offset, header.Type)
		}
		if rows < 0 || rows > c.rows-c.end {
			return damaged("its pages hold more than %d rows", c.rows)
		}
		if c.start, c.end = c.end, c.end+rows; row < c.end {
			return c.loadPage()
		}
	}
}

func (c *chunkReader) loadPage() error {
	body, err := c.input.readBody(&c.location, c.codec, &c.body, c.lead)
	if err != nil {
		return err
	}
	levels, encoding, values, err := c.cutLevels(body)
	if err != nil {
		return err
	}
	c.lead = (len(values) - len(body)) & 7
	present, err := c.decodeLevels(levels)
	switch {
	case err != nil || present == 0:
		c.form = formNulls
		return err
	case encoding == oldDictionaryEncoding || encoding == format.RLEDictionary:
		if len(values) == 0 || values[0] > 32 {
			return damaged("the page at byte %d has no valid code width", c.location.offset)
		}
		c.form, c.codes = formCodes, hybrid{rest: values[1:], width: int(values[0])}
		return c.dictionary.load(c)
	}
	plain, err := c.column.toPlain(encoding, values, present, &c.expanded)
	if err != nil {
		return err
	}
	if c.column.kind == vector.KindView && c.column.width == 0 {
		c.form, c.strings = formStrings, newStringCursor(c.column, plain)
		return nil
	}
	c.form = formFlat
	return c.column.decodePlain(&c.flat, plain, present, &c.converted)
}

// cutLevels splits a page's body into its definition levels and its values.
func (c *chunkReader) cutLevels(body []byte) (levels hybrid, encoding format.Encoding, values []byte, err error) {
	if c.location.header.Type == format.DataPageV2 {
		header := &c.location.header.DataPageHeaderV2.V
		body, size := body[header.RepetitionLevelsByteLength:], header.DefinitionLevelsByteLength
		return hybrid{rest: body[:size], width: 1}, header.Encoding, body[size:], nil
	}
	header := &c.location.header.DataPageHeader.V
	switch size := (c.end - c.start + 7) / 8; {
	case !c.column.optional:
		values = body
	case header.DefinitionLevelEncoding == format.RLE:
		levels, values, err = cutRuns(body)
	case header.DefinitionLevelEncoding == format.BitPacked && size <= len(body):
		for i, packed := range body[:size] {
			body[i] = bits.Reverse8(packed) // this old encoding starts at the highest bit
		}
		levels, values = hybrid{width: 1, packed: body[:cap(body)], end: 8 * size}, body[size:]
	default:
		err = damaged("the page at byte %d has no valid definition levels", c.location.offset)
	}
	return levels, header.Encoding, values, err
}

// decodeLevels sets the page's validity, and returns how many of its rows are not NULL.
func (c *chunkReader) decodeLevels(levels hybrid) (int, error) {
	rows := c.end - c.start
	if c.valid = nil; !c.column.optional {
		return rows, nil
	}
	last := levels
	if err := last.seek(rows - 1); err != nil {
		return 0, err
	}
	if last.start == 0 && last.packed == nil && last.value <= 1 {
		return int(last.value) * rows, nil
	}
	bytes, err := c.levels.resize(8 * vector.BitmapWords(rows))
	if err != nil {
		return 0, err
	}
	valid := vector.Bitmap(memory.Cast[uint64](bytes))
	if err := levels.readBits(valid, rows); err != nil {
		return 0, err
	}
	present := valid.Count(rows)
	if 0 < present && present < rows {
		c.valid = valid
	}
	return present, nil
}
