package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/internal/memory"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerSize    = 8 // the footer's length, then the magic
	maxGroupRows   = 1 << 40
)

const fileFormat fileset.Format = "Parquet"

var errEncrypted = errors.New("encrypted files are not supported")

// A footer is the part of format.FileMetaData that is read. Unlike the
// library's structs, these tell an absent count from zero.
type footer struct {
	Schema thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	Rows   int64                              `thrift:"3,required"`
	Groups thrift.Slice[rowGroup]             `thrift:"4,required"`
	Orders thrift.Slice[format.ColumnOrder]   `thrift:"7,optional"`
}

type rowGroup struct {
	Chunks thrift.Slice[columnChunk] `thrift:"1,required"`
	Rows   int64                     `thrift:"3,required"`
}

type columnChunk struct {
	OtherFile string                      `thrift:"1,optional"`
	Meta      chunkMeta                   `thrift:"3,optional"`
	Crypto    format.ColumnCryptoMetaData `thrift:"8,optional"`
}

type chunkMeta struct {
	Codec            format.CompressionCodec `thrift:"4,required"`
	Values           int64                   `thrift:"5,required"`
	Size             int64                   `thrift:"7,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
	Statistics       statistics              `thrift:"12,optional"`
}

type statistics struct {
	LegacyMax []byte             `thrift:"1,optional"`
	LegacyMin []byte             `thrift:"2,optional"`
	Nulls     thrift.Null[int64] `thrift:"3,optional"`
	Max       []byte             `thrift:"5,optional"`
	Min       []byte             `thrift:"6,optional"`
	NaNs      thrift.Null[int64] `thrift:"9,optional"`
}

// A file is what a footer says, checked.
type file struct {
	fileset.File
	groups  []rowGroup
	columns []column
	byField fileset.Columns
}

// column returns the file's column for a field of the table, or nil if it is all NULL here.
func (f *file) column(field int) *column {
	if i := f.byField.Of(field); i >= 0 {
		return &f.columns[i]
	}
	return nil
}

// damaged describes a way in which a file contradicts the format.
func damaged(what string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+what, args...)
}

func readFile(files fs.FS, footers *Footers, name string) (*file, error) {
	info, opened, err := fileset.Open(files, name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	encoded, err := readFooter(opened, info.Size)
	if err != nil {
		return nil, err
	}
	meta, err := footers.decode(encoded)
	if err != nil {
		return nil, err
	}
	f := &file{File: info, groups: meta.Groups}
	leaves := 0
	if f.columns, leaves, err = readSchema(meta); err != nil {
		return nil, err
	}
	return f, f.checkGroups(meta.Rows, leaves)
}

func readFooter(from fileset.Handle, size int64) ([]byte, error) {
	var trailer [trailerSize]byte
	room := size - trailerSize - int64(len(magic))
	if room < 0 {
		return nil, fmt.Errorf("it has only %d bytes", size)
	}
	if err := from.Fill(trailer[:], size-trailerSize); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	switch ending := string(trailer[4:]); {
	case ending == encryptedMagic:
		return nil, errEncrypted
	case ending != magic:
		return nil, errors.New("it does not end in " + magic + ", so it is cut short or of another format")
	case length > room:
		return nil, damaged("the footer is longer than the file")
	}
	bytes := make([]byte, length)
	return bytes, from.Fill(bytes, size-trailerSize-length)
}

// maxKeptFooters bounds the encoded bytes of the footers that are kept. Decoded, they take a few times as much.
const maxKeptFooters = 4 << 20

// Footers spares queries the decoding of footers that others have read. It knows them by
// their very bytes, so it cannot go stale. The zero value is ready for concurrent use.
type Footers struct {
	mu      sync.Mutex
	decoded map[string]*footer
	size    int
}

// decode keeps encoded, which must not change afterwards. Nor may the result.
func (f *Footers) decode(encoded []byte) (*footer, error) {
	f.mu.Lock()
	meta := f.decoded[string(encoded)]
	f.mu.Unlock()
	if meta != nil {
		return meta, nil
	}
	meta = &footer{}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(encoded)).Decode(meta); err != nil {
		return nil, damaged("footer: %v", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.size += len(encoded); f.decoded == nil || f.size > maxKeptFooters {
		f.decoded, f.size = map[string]*footer{}, len(encoded)
	}
	if f.size <= maxKeptFooters {
		f.decoded[memory.AsString(encoded)] = meta
	}
	return meta, nil
}

// checkGroups compares the row counts, since a query that reads no column relies on them alone.
func (f *file) checkGroups(fileRows int64, leaves int) error {
	var rows int64
	for i, group := range f.groups {
		if len(group.Chunks) != leaves || group.Rows < 0 || group.Rows > maxGroupRows {
			return damaged("row group %d has %d rows and %d of %d columns", i, group.Rows, len(group.Chunks), leaves)
		}
		for j := range f.columns {
			c := &f.columns[j]
			if c.unsupported != "" {
				continue
			}
			switch chunk := &group.Chunks[c.leaf]; {
			case chunk.Crypto.Value != nil:
				c.unsupported = "encrypted"
			case chunk.OtherFile != "":
				c.unsupported = "stored in another file"
			case chunk.Meta.Values != group.Rows:
				return damaged("column %q has %d values in a row group of %d rows", c.name, chunk.Meta.Values, group.Rows)
			}
		}
		rows += group.Rows
	}
	// Some writers leave the total at zero.
	if fileRows != rows && fileRows != 0 {
		return damaged("its row groups hold %d of %d rows", rows, fileRows)
	}
	return nil
}
