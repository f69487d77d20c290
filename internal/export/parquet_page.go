package export

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A pageBuilder makes data pages of version 1, in the plain encoding.
//
//	| size of levels 4 | one run of levels: a bit for each row, or "all present" | values that are not NULL |
type pageBuilder struct {
	*parquetColumn
	rows    int
	valid   vector.Bitmap
	values  []byte // a byte for each boolean
	summary summary

	present          compute.Rows
	flat, dense      vector.Vector
	body, compressed []byte
}

func (b *pageBuilder) add(v *vector.Vector) error {
	v = compute.Convert(&b.flat, v, b.kind)
	b.valid = append(b.valid, make(vector.Bitmap, vector.BitmapWords(b.rows+v.Len)-len(b.valid))...)
	b.valid.Copy(b.rows, v.Valid, 0, v.Len)
	if b.rows += v.Len; v.Valid != nil {
		rows := b.present.Set(v.Valid, v.Len)
		if b.summary.nulls += int64(v.Len - len(rows)); len(rows) == 0 {
			return nil
		}
		compute.Gather(&b.dense, v, rows)
		v = &b.dense
	}
	switch b.kind {
	case vector.KindView:
		b.addStrings(vector.Values[vector.View](v), v.Buffers)
	case vector.KindInt128:
		return b.addWide(vector.Values[vector.Int128](v))
	case vector.KindInt32, vector.KindInt64:
		bounds := compute.MeasureRange(v)
		b.summary.Include(vector.IntValue(bounds.Min), vector.IntValue(bounds.Max))
		fallthrough
	default:
		b.values = append(b.values, v.Data...)
	}
	return nil
}

func (b *pageBuilder) addStrings(views []vector.View, buffers [][]byte) {
	low := views[0].Bytes(buffers)
	high := low
	for i := range views {
		text := views[i].Bytes(buffers)
		if b.values = append(binary.LittleEndian.AppendUint32(b.values, uint32(len(text))), text...); bytes.Compare(text, low) < 0 {
			low = text
		} else if bytes.Compare(text, high) > 0 {
			high = text
		}
	}
	bound := func(text []byte) vector.Value {
		return vector.Value{Bytes: string(text[:min(len(text), maxStatisticSize+1)])}
	}
	b.summary.Include(bound(low), bound(high))
}

func (b *pageBuilder) addWide(values []vector.Int128) (err error) {
	if b.sqlType == types.Interval {
		for i := 0; i < len(values) && err == nil; i++ {
			b.values, err = appendInterval(b.values, vector.UnpackInterval(values[i]))
		}
		return err
	}
	for _, x := range values {
		b.values = b.appendInteger(b.values, x)
	}
	b.summary.Include(vector.Value{Int: slices.MinFunc(values, vector.Int128.Compare)}, vector.Value{Int: slices.MaxFunc(values, vector.Int128.Compare)})
	return nil
}

// finish returns the page, and starts the next.
func (b *pageBuilder) finish(with *compressor) (_ pages, err error) {
	if b.body = b.appendValues(b.appendLevels(b.body[:0])); len(b.body) > math.MaxInt32/2 {
		return pages{}, errors.New("its values are too long for a Parquet page")
	}
	if b.compressed, err = with.compress(b.compressed, b.body); err != nil {
		return pages{}, err
	}
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &pageHeader{
		Type: format.DataPage, Size: int32(len(b.body)), CompressedSize: int32(len(b.compressed)), Checksum: int32(crc32.ChecksumIEEE(b.compressed)),
		Data: dataPageHeader{Rows: int32(b.rows), Encoding: format.Plain, DefinitionEncoding: format.RLE, RepetitionEncoding: format.RLE},
	})
	page := pages{encoded: [][]byte{slices.Concat(header, b.compressed)}, rawSize: int64(len(header) + len(b.body)), summary: b.summary}
	b.rows, b.valid, b.values, b.summary = 0, b.valid[:0], b.values[:0], summary{}
	return page, err
}

// A pageHeader is the part of format.PageHeader that is written. The library's own always claims a count of NULLs.
type pageHeader struct {
	Type           format.PageType `thrift:"1,required"`
	Size           int32           `thrift:"2,required"`
	CompressedSize int32           `thrift:"3,required"`
	Checksum       int32           `thrift:"4,optional"`
	Data           dataPageHeader  `thrift:"5,required"`
}

type dataPageHeader struct {
	Rows               int32           `thrift:"1,required"`
	Encoding           format.Encoding `thrift:"2,required"`
	DefinitionEncoding format.Encoding `thrift:"3,required"`
	RepetitionEncoding format.Encoding `thrift:"4,required"`
}

// appendLevels starts a page's body.
func (b *pageBuilder) appendLevels(body []byte) []byte {
	const lengthSize = 4
	body = append(body, make([]byte, lengthSize)...)
	if b.summary.nulls == 0 {
		body = append(binary.AppendUvarint(body, uint64(b.rows)<<1), 1)
	} else {
		size := (b.rows + 7) / 8
		body = append(binary.AppendUvarint(body, uint64(size)<<1|1), memory.Cast[byte](b.valid)[:size]...)
	}
	binary.LittleEndian.PutUint32(body, uint32(len(body)-lengthSize))
	return body
}

func (b *pageBuilder) appendValues(body []byte) []byte {
	if b.sqlType != types.Boolean {
		return append(body, b.values...)
	}
	for eight := range slices.Chunk(b.values, 8) {
		var packed byte
		for i, bit := range eight {
			packed |= bit << i
		}
		body = append(body, packed)
	}
	return body
}
