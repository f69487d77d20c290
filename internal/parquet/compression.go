package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// The codecs are called directly, because parquet-go's wrappers grow their
// output without limit. Each fills its output exactly, or fails.

// errMoreOutput says that a page is larger than the room that it was given.
var errMoreOutput = errors.New("it is larger than its header says")

// trustedSize returns how much room a page gets on its header's word alone.
// Snappy and LZ4 cannot expand any further; the others must fill it to get more.
func trustedSize(compressed int) int { return 256*compressed + 64<<10 }

// zstdDecoder is shared, since DecodeAll is safe for concurrent use and starts no goroutine.
var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// A decompressor keeps the state of the streaming codecs from page to page.
type decompressor struct {
	source bytes.Reader
	gzip   *gzip.Reader
	brotli *brotli.Reader
}

// decompress fills out, which lies in a padded buffer.
func (d *decompressor) decompress(codec format.CompressionCodec, out, compressed []byte) error {
	switch codec {
	case format.Snappy:
		return decodeSnappy(out, compressed)
	case format.Zstd:
		return decodeZstd(out, compressed)
	case format.Lz4Raw:
		return decodeLZ4(out, compressed)
	case format.Lz4:
		if decodeHadoopLZ4(out, compressed) {
			return nil
		}
		return decodeLZ4(out, compressed)
	case format.Gzip:
		d.source.Reset(compressed)
		if d.gzip == nil {
			d.gzip = &gzip.Reader{}
		}
		if err := d.gzip.Reset(&d.source); err != nil {
			return err
		}
		return readExactly(out, d.gzip)
	default:
		d.source.Reset(compressed)
		if d.brotli == nil {
			d.brotli = brotli.NewReader(nil)
		}
		if err := d.brotli.Reset(&d.source); err != nil {
			return err
		}
		return readExactly(out, d.brotli)
	}
}

func checkCodec(codec format.CompressionCodec) error {
	if codec == format.LZO || codec < format.Uncompressed || codec > format.Lz4Raw {
		return fmt.Errorf("the compression %v (%d) is not supported", codec, codec)
	}
	return nil
}

func checkSize(decoded, claimed int, err error) error {
	if err == nil && decoded != claimed {
		return fmt.Errorf("it has %d bytes, not %d", decoded, claimed)
	}
	return err
}

func decodeSnappy(out, compressed []byte) error {
	size, err := s2.DecodedLen(compressed)
	if err := checkSize(size, len(out), err); err != nil {
		return err
	}
	_, err = s2.Decode(out, compressed)
	return err
}

func decodeZstd(out, compressed []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	decoded, err := decoder.DecodeAll(compressed, out[:0])
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || len(decoded) > len(out) {
		return errMoreOutput
	}
	if len(decoded) > 0 && &decoded[0] != &out[0] {
		copy(out, decoded)
	}
	return checkSize(len(decoded), len(out), err)
}

func decodeLZ4(out, compressed []byte) error {
	size, err := lz4.UncompressBlock(compressed, out)
	return checkSize(size, len(out), err)
}

// decodeHadoopLZ4 reads blocks that each start with their two sizes, and reports whether the page is such.
func decodeHadoopLZ4(out, compressed []byte) bool {
	const headerSize = 8
	for len(compressed) >= headerSize {
		size, stored := int(binary.BigEndian.Uint32(compressed)), int(binary.BigEndian.Uint32(compressed[4:]))
		compressed = compressed[headerSize:]
		if size > len(out) || stored > len(compressed) || decodeLZ4(out[:size], compressed[:stored]) != nil {
			return false
		}
		out, compressed = out[size:], compressed[stored:]
	}
	return len(out) == 0 && len(compressed) == 0
}

// readExactly fills out, and reads on to the end of the stream, where its checksum is verified.
func readExactly(out []byte, from io.Reader) error {
	if _, err := io.ReadFull(from, out); err != nil {
		return err
	}
	extra, err := io.ReadFull(from, out[len(out):][:1])
	switch {
	case extra > 0:
		return errMoreOutput
	case errors.Is(err, io.EOF):
		return nil
	}
	return err
}
