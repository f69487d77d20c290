package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A testType is a Parquet type, the encodings that it allows, and a value of it for any number.
type testType struct {
	node      library.Node
	encodings []encoding.Encoding
	value     func(n int64) (library.Value, vector.Value)
}

var (
	integerEncodings = []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaBinaryPacked, &library.ByteStreamSplit}
	fixedEncodings   = []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.ByteStreamSplit}
	stringEncodings  = []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaByteArray, &library.DeltaLengthByteArray}
)

var testTypes = map[string]testType{
	"boolean": {library.Leaf(library.BooleanType), []encoding.Encoding{&library.Plain, &library.RLE}, func(n int64) (library.Value, vector.Value) {
		return library.BooleanValue(n&1 == 1), vector.IntValue(n & 1)
	}},
	"int8": {library.Int(8), integerEncodings, func(n int64) (library.Value, vector.Value) {
		return library.Int32Value(int32(int8(n))), vector.IntValue(int64(int8(n)))
	}},
	"int64": {library.Int(64), integerEncodings, func(n int64) (library.Value, vector.Value) {
		return library.Int64Value(n), vector.IntValue(n)
	}},
	"uint32": {library.Uint(32), integerEncodings, func(n int64) (library.Value, vector.Value) {
		return library.Int32Value(int32(n)), vector.IntValue(int64(uint32(n)))
	}},
	"uint64": {library.Uint(64), integerEncodings, func(n int64) (library.Value, vector.Value) {
		return library.Int64Value(n), vector.Value{Int: vector.Int128{Lo: uint64(n)}}
	}},
	"time": {library.Time(library.Millisecond), integerEncodings, func(n int64) (library.Value, vector.Value) {
		return library.Int32Value(int32(n & 0xffff)), vector.IntValue(n & 0xffff * 1000)
	}},
	"double": {library.Leaf(library.DoubleType), fixedEncodings, func(n int64) (library.Value, vector.Value) {
		x := float64(n) / 8
		if n%50 == 7 {
			x = math.NaN()
		}
		return library.DoubleValue(x), vector.Value{Float: x}
	}},
	"decimal3":  fixedDecimal(6, 3),
	"decimal12": fixedDecimal(28, 12),
	"string": {library.String(), stringEncodings, func(n int64) (library.Value, vector.Value) {
		text := strings.Repeat([]string{"a", "xy", "é"}[uint64(n)%3], int(uint64(n)%17)) + fmt.Sprint(n % 1000)[:uint64(n)&1]
		return library.ByteArrayValue([]byte(text)), vector.Value{Bytes: text}
	}},
	"uuid": {library.UUID(), fixedEncodings, func(n int64) (library.Value, vector.Value) {
		return library.FixedLenByteArrayValue(append([]byte{byte(n)}, "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f"...)),
			vector.Value{Bytes: fmt.Sprintf("%02x010203-0405-0607-0809-0a0b0c0d0e0f", byte(n))}
	}},
}

func fixedDecimal(precision, width int) testType {
	node := library.Decimal(2, precision, library.FixedLenByteArrayType(width))
	return testType{node, []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaByteArray}, func(n int64) (library.Value, vector.Value) {
		n %= 1_000_000
		stored := make([]byte, width)
		for i := range stored {
			stored[width-1-i] = byte(n >> min(8*i, 63))
		}
		return library.FixedLenByteArrayValue(stored), vector.IntValue(n)
	}}
}

var testCodecs = []compress.Codec{&library.Uncompressed, &library.Snappy, &library.Gzip, &library.Brotli, &library.Zstd, &library.Lz4Raw}

// randomFile writes one column with random options, in stretches of repeats, of NULLs and of noise.
func randomFile(t *testing.T, random *rand.Rand, of testType, encoded encoding.Encoding, rows int) ([]byte, []vector.Value) {
	node, nullable := library.Encoded(of.node, encoded), random.IntN(3) > 0
	if nullable {
		node = library.Optional(node)
	}
	var file bytes.Buffer
	writer := library.NewWriter(&file, library.NewSchema("t", library.Group{"c": node}),
		library.Compression(testCodecs[random.IntN(len(testCodecs))]), library.DataPageVersion(1+random.IntN(2)),
		library.PageBufferSize(256<<random.IntN(8)), library.MaxRowsPerRowGroup(int64(rows/(1+random.IntN(3)))),
		library.DictionaryMaxBytes(256<<random.IntN(10)))
	var want []vector.Value
	for len(want) < rows {
		nulls, shift := []float64{0, 0, 0.1, 0.9, 1}[random.IntN(5)], []int{0, 50, 60, 63}[random.IntN(4)]
		for range 1 + random.IntN(rows/4) {
			stored, value := of.value(int64(random.Uint64()) >> shift)
			if nullable && random.Float64() < nulls {
				stored, value = library.NullValue(), vector.NullValue
			} else if nullable {
				stored = stored.Level(0, 1, 0)
			}
			if _, err := writer.WriteRows([]library.Row{{stored}}); err != nil {
				t.Fatal(err)
			}
			want = append(want, value)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), want
}

func openBytes(file []byte) (*Table, error) {
	return Open(fstest.MapFS{"t.parquet": {Data: file}}, &Footers{}, "t.parquet")
}

// readField returns every value of a field.
func readField(table *Table, field int, account *memory.Account) (values []vector.Value, err error) {
	reader := table.NewReader([]int{field}, account)
	defer reader.Close()
	var v vector.Vector
	for morsel := range table.Morsels() {
		if err := reader.Seek(morsel); err != nil {
			return nil, err
		}
		for n, _ := reader.Next(1000); n > 0; n, _ = reader.Next(1000) {
			loader, err := reader.Column(0, nil)
			if err != nil {
				return nil, err
			}
			loader.Load(&v, nil)
			for row := range n {
				values = append(values, v.Value(row))
			}
		}
	}
	return values, nil
}

func sameValue(a, b vector.Value) bool { return a.Null == b.Null && a.Compare(b) == 0 }

func within(bounds source.Bounds, value vector.Value) bool {
	if value.Null {
		return !bounds.NoNulls
	}
	return !bounds.AllNulls && (!bounds.HasMinMax || bounds.Min.Compare(value) <= 0 && value.Compare(bounds.Max) <= 0)
}

// thin keeps each row with some chance.
func thin(random *rand.Rand, rows []int32) (kept []int32) {
	chance := []float64{0.01, 0.3, 0.95, 1}[random.IntN(4)]
	for _, row := range rows {
		if random.Float64() < chance {
			kept = append(kept, row)
		}
	}
	return kept
}

// checkRandomRows reads in batches of random sizes, skipping some and asking for some rows of the others.
func checkRandomRows(t *testing.T, random *rand.Rand, table *Table, want []vector.Value) {
	reader := table.NewReader([]int{0}, nil)
	defer reader.Close()
	var v vector.Vector
	for pass := range 2 * table.Morsels() {
		morsel := pass / 2
		if err := reader.Seek(morsel); err != nil {
			t.Fatal(err)
		}
		if pass%2 == 0 { // a false start, so that the reader has to go back
			_, _ = reader.Next(random.IntN(100))
			if n, _ := reader.Next(10); n > 0 {
				_, _ = reader.Column(0, nil)
			}
			continue
		}
		for n, _ := reader.Next(3); n > 0; n, _ = reader.Next(1 + random.IntN(700)) {
			batch, all := want[:n], make([]int32, n)
			want = want[n:]
			for i := range all {
				all[i] = int32(i)
			}
			asked := thin(random, all)
			if asked == nil {
				continue
			}
			loader, err := reader.Column(0, asked)
			if err != nil {
				t.Fatal(err)
			}
			for _, rows := range [][]int32{asked, append(thin(random, asked), asked[0])} {
				loader.Load(&v, rows)
				for i, row := range rows {
					if got := v.Value(i); !sameValue(got, batch[row]) || !within(table.Bounds(morsel, 0), got) {
						t.Fatalf("got %v, want %v, within %v", got, batch[row], table.Bounds(morsel, 0))
					}
				}
			}
		}
	}
	if len(want) > 0 {
		t.Fatalf("%d rows are missing", len(want))
	}
}

func eachEncoding(t *testing.T, test func(*testing.T, *rand.Rand, testType, encoding.Encoding)) {
	for name, of := range testTypes {
		for i, encoded := range of.encodings {
			t.Run(name+"/"+encoded.String(), func(t *testing.T) {
				test(t, rand.New(rand.NewPCG(uint64(len(name))<<8|uint64(name[0]), uint64(i))), of, encoded)
			})
		}
	}
}

func TestReadsWhatWasWritten(t *testing.T) {
	eachEncoding(t, func(t *testing.T, random *rand.Rand, of testType, encoded encoding.Encoding) {
		for range 6 {
			file, want := randomFile(t, random, of, encoded, 4000)
			table, err := openBytes(file)
			if err != nil {
				t.Fatal(err)
			}
			for range 3 {
				checkRandomRows(t, random, table, want)
			}
		}
	})
}

// A changed byte gives an error that names the file, or else as many rows as before.
func TestDamageNeverPanicsOrLosesRows(t *testing.T) {
	eachEncoding(t, func(t *testing.T, random *rand.Rand, of testType, encoded encoding.Encoding) {
		file, want := randomFile(t, random, of, encoded, 200)
		for range 150 {
			changed := bytes.Clone(file)
			changed[random.IntN(len(changed))] = byte(random.Uint32())
			table, err := openBytes(changed)
			var got []vector.Value
			if err == nil {
				table.Bounds(0, 0)
				got, err = readField(table, 0, nil)
			}
			if err == nil && len(got) != len(want) || err != nil && !strings.Contains(err.Error(), `"t.parquet"`) {
				t.Fatalf("got %d of %d rows, and error %v", len(got), len(want), err)
			}
		}
	})
}

// Checksums keep changed bytes from the decoders, so this hands them noise directly.
func FuzzPageValues(f *testing.F) {
	f.Add([]byte("\x80\x01\x04\x05\x02\x02\x00\x00\x00\x00abcdefghijklmnopqrstuvwxyz"), uint8(5))
	f.Add([]byte("\x03\x00\x00\x00\x03\x55\x08\x01\x00\x00\x00z"), uint8(2))
	f.Fuzz(func(t *testing.T, noise []byte, count uint8) {
		n := int(count) + 1
		body, _ := (&buffer{}).resize(len(noise))
		copy(body, noise)
		for physical := range format.FixedLenByteArray + 1 {
			c := column{physical: physical}
			c.setPhysical(3)
			for encoded := range format.ALP + 1 {
				var v vector.Vector
				if plain, err := c.toPlain(encoded, body, n, &buffer{}); err == nil && c.decodePlain(&v, plain, n, &buffer{}) == nil {
					v.Value(n - 1)
				}
			}
		}
		read, picked := make([]int32, n), make([]int32, n)
		runs := hybrid{rest: body, width: n % 33}
		again := runs
		if runs.read(read, 3) == nil && (again.pick(picked, 3, compute.Identity(n)) != nil || !slices.Equal(read, picked)) {
			t.Fatalf("read %v but picked %v", read, picked)
		}
	})
}
