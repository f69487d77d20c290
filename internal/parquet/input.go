package parquet

import (
	"errors"
	"hash/crc32"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/fileset"
)

// An input fetches the pages of one file at a time, for all columns of a reader.
type input struct {
	file       *file
	handle     fileset.Handle
	compressed buffer
	codecs     decompressor

	headerBytes   thrift.BytesReader
	headerDecoder *thrift.Decoder
}

// A pageLocation is a page's header and where its body lies.
type pageLocation struct {
	header format.PageHeader
	offset int64
}

// end returns where the next page starts.
func (p *pageLocation) end() int64 { return p.offset + int64(p.header.CompressedPageSize) }

// use switches to a file, which must be as it was when its footer was read.
func (in *input) use(f *file) (err error) {
	if in.file == f {
		return nil
	}
	in.handle.Close()
	in.file = nil
	if in.handle, err = f.Reopen(); err == nil {
		in.file = f
	}
	return err
}

// readHeader reads the header at offset, of a page that must end by limit.
func (in *input) readHeader(page *pageLocation, offset, limit int64) error {
	const usualSize = 512
	if in.headerDecoder == nil {
		in.headerBytes = new(thrift.CompactProtocol).NewReaderFromBytes(nil)
		in.headerDecoder = thrift.NewDecoder(in.headerBytes)
	}
	// A header does not say how long it is, and may hold whole strings as statistics.
	for size := int64(usualSize); ; size *= 16 {
		bytes, err := in.fetch(&in.compressed, 0, offset, int(min(size, limit-offset)))
		if err != nil {
			return err
		}
		in.headerBytes.ResetBytes(bytes)
		page.header = format.PageHeader{}
		if err = in.headerDecoder.Decode(&page.header); err == nil {
			break
		}
		if size >= limit-offset || !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
			return damaged("the page header at byte %d: %v", offset, err)
		}
	}
	page.offset = offset + int64(in.headerBytes.BytesRead())
	if page.header.CompressedPageSize < 0 || page.header.UncompressedPageSize < 0 || page.end() > limit {
		return damaged("the page at byte %d does not fit in its column", offset)
	}
	return nil
}

// fetch reads size bytes into a buffer, lead bytes from its start.
func (in *input) fetch(into *buffer, lead int, offset int64, size int) ([]byte, error) {
	bytes, err := into.resize(lead + size)
	if err != nil {
		return nil, err
	}
	return bytes[lead:], in.handle.Fill(bytes[lead:], offset)
}

// readBody returns a page, checked and decompressed into a buffer, lead bytes from its start.
func (in *input) readBody(page *pageLocation, codec format.CompressionCodec, into *buffer, lead int) ([]byte, error) {
	header, levels := &page.header, 0
	if header.Type == format.DataPageV2 {
		v2 := &header.DataPageHeaderV2.V
		levels = int(v2.RepetitionLevelsByteLength) + int(v2.DefinitionLevelsByteLength)
		if v2.RepetitionLevelsByteLength < 0 || v2.DefinitionLevelsByteLength < 0 ||
			levels > int(min(header.CompressedPageSize, header.UncompressedPageSize)) {
			return nil, damaged("the levels of the page at byte %d do not fit in it", page.offset)
		}
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			codec = format.Uncompressed
		}
	}
	if codec == format.Uncompressed || int(header.CompressedPageSize) == levels {
		return in.fetchChecked(page, into, lead)
	}
	stored, err := in.fetchChecked(page, &in.compressed, 0)
	if err != nil {
		return nil, err
	}
	claimed := int(header.UncompressedPageSize)
	for size := min(claimed, trustedSize(len(stored))); ; size = min(claimed, 4*size) {
		body, err := into.resize(lead + size)
		if err != nil {
			return nil, err
		}
		body = body[lead:]
		copy(body, stored[:levels]) // which are never compressed
		if err = in.codecs.decompress(codec, body[levels:], stored[levels:]); err == nil {
			return body, nil
		}
		if size == claimed || !errors.Is(err, errMoreOutput) {
			return nil, damaged("the %v page at byte %d: %v", codec, page.offset, err)
		}
	}
}

func (in *input) fetchChecked(page *pageLocation, into *buffer, lead int) ([]byte, error) {
	stored, err := in.fetch(into, lead, page.offset, int(page.header.CompressedPageSize))
	if err == nil && page.header.CRC != 0 && uint32(page.header.CRC) != crc32.ChecksumIEEE(stored) {
		return nil, damaged("the page at byte %d does not match its checksum", page.offset)
	}
	return stored, err
}
