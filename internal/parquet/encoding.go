package parquet

import (
	"encoding/binary"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/alp"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/memory"
)

var (
	errShortPage  = damaged("a page holds fewer values than it claims")
	errValueCount = damaged("a page's encoding and header disagree on the number of values")
)

// toPlain rewrites n values in the plain encoding, into space unless they are in it already.
// Booleans, unlike in the format, get a byte each.
func (c *column) toPlain(encoding format.Encoding, encoded []byte, n int, space *buffer) ([]byte, error) {
	switch {
	case c.physical == format.Boolean && (encoding == format.Plain || encoding == format.RLE):
		return expandBooleans(encoding, encoded, n, space)
	case encoding == format.Plain:
		return encoded, nil
	case encoding == format.ByteStreamSplit && c.width > 0 && c.physical != format.Boolean:
		if len(encoded) != n*c.width {
			return nil, errValueCount
		}
	case encoding == format.DeltaBinaryPacked && (c.physical == format.Int32 || c.physical == format.Int64):
		if deltaCount(encoded) != uint64(n) {
			return nil, errValueCount
		}
	case encoding == format.ALP && (c.physical == format.Float || c.physical == format.Double):
		const countOffset = 3
		if len(encoded) < countOffset+4 || int(binary.LittleEndian.Uint32(encoded[countOffset:])) != n {
			return nil, errValueCount
		}
	case (encoding == format.DeltaLengthByteArray || encoding == format.DeltaByteArray) && c.isBytes():
		return c.expandStrings(encoding, encoded, n, space)
	default:
		return nil, fmt.Errorf("the encoding %v (%d) is not supported for %v", encoding, encoding, c.physical)
	}
	plain, err := space.resize(n * c.width)
	if err != nil {
		return nil, err
	}
	decoded, err := c.decodeFixed(encoding, plain, encoded)
	if err != nil {
		return nil, damaged("%v", err)
	}
	if len(decoded) != len(plain) {
		return nil, errValueCount
	}
	if &decoded[0] != &plain[0] {
		copy(plain, decoded)
	}
	return plain, nil
}

// decodeFixed calls the library's decoder, which writes to plain if it has no need for more room.
func (c *column) decodeFixed(encoding format.Encoding, plain, encoded []byte) ([]byte, error) {
	split := &bytestreamsplit.Encoding{}
	switch {
	case encoding == format.DeltaBinaryPacked && c.width == 4:
		return decodeAs((&delta.BinaryPackedEncoding{}).DecodeInt32, plain, encoded)
	case encoding == format.DeltaBinaryPacked:
		return decodeAs((&delta.BinaryPackedEncoding{}).DecodeInt64, plain, encoded)
	case encoding == format.ALP && c.width == 4:
		return decodeAs((&alp.Encoding{}).DecodeFloat, plain, encoded)
	case encoding == format.ALP:
		return decodeAs((&alp.Encoding{}).DecodeDouble, plain, encoded)
	case c.width == 4:
		return decodeAs(split.DecodeInt32, plain, encoded)
	case c.width == 8:
		return decodeAs(split.DecodeInt64, plain, encoded)
	}
	return split.DecodeFixedLenByteArray(plain[:0], encoded, c.width)
}

func decodeAs[T any](decode func([]T, []byte) ([]T, error), plain, encoded []byte) ([]byte, error) {
	values, err := decode(memory.Cast[T](plain)[:0], encoded)
	return memory.Cast[byte](values), err
}

// deltaCount returns the number of values that a delta encoding claims, which the library would allocate.
func deltaCount(encoded []byte) (count uint64) {
	for range 3 { // the block size and the miniblocks come first
		var size int
		if count, size = binary.Uvarint(encoded); size <= 0 {
			return 0
		}
		encoded = encoded[size:]
	}
	return count
}

func expandBooleans(encoding format.Encoding, encoded []byte, n int, space *buffer) ([]byte, error) {
	runs := hybrid{width: 1, packed: encoded[:cap(encoded)], end: 8 * len(encoded)}
	if encoding == format.RLE {
		var err error
		if runs, _, err = cutRuns(encoded); err != nil {
			return nil, err
		}
	}
	if last := runs; last.seek(n-1) != nil {
		return nil, errShortPage
	}
	plain, err := space.resize(n)
	var numbers [256]int32
	for first := 0; first < n && err == nil; first += len(numbers) {
		part := numbers[:min(len(numbers), n-first)]
		err = runs.read(part, first)
		for i, number := range part {
			plain[first+i] = byte(number & 1)
		}
	}
	return plain, err
}

func (c *column) expandStrings(encoding format.Encoding, encoded []byte, n int, space *buffer) ([]byte, error) {
	if deltaCount(encoded) != uint64(n) {
		return nil, errValueCount
	}
	// The library keeps two lengths and an offset for each string on the heap.
	working := int64(12*n + len(encoded))
	if err := space.account.Reserve(working); err != nil {
		return nil, err
	}
	defer space.account.Release(working)
	decode := (&delta.ByteArrayEncoding{}).DecodeByteArray
	if encoding == format.DeltaLengthByteArray {
		decode = (&delta.LengthByteArrayEncoding{}).DecodeByteArray
	}
	joined, offsets, err := decode(nil, encoded, nil)
	if err != nil {
		return nil, damaged("%v", err)
	}
	if len(offsets) != n+1 || c.width > 0 && len(joined) != n*c.width {
		return nil, errValueCount
	}
	plain, err := space.resize(len(joined) + n*lengthSize)
	if err != nil {
		return nil, err
	}
	plain = plain[:0]
	for i := range n {
		if c.width == 0 {
			plain = binary.LittleEndian.AppendUint32(plain, offsets[i+1]-offsets[i])
		}
		plain = append(plain, joined[offsets[i]:offsets[i+1]]...)
	}
	return plain, nil
}
