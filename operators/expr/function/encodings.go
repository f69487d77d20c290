package function

import (
	"crypto/md5" //nolint:gosec // a function that SQL offers, not a safeguard
	"crypto/rand"
	"crypto/sha1" //nolint:gosec // the same
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var (
	errNotUTF8     = errors.New("the bytes are not UTF-8")
	errNoCharacter = errors.New("no character has that code")
	errRadix       = errors.New("the radix must be from 2 to 36")
)

func declareEncodings(r *registry) {
	r.group = Strings
	r.add("ascii", "text", "The code of the first character, or 0.", plain, pure1(firstCode(0)).returning(types.Integer))
	r.add("unicode ord", "text", "The code of the first character, or -1.", plain, pure1(firstCode(-1)).returning(types.Integer))
	r.add("chr", "code", "The character with a code.", MayFail, rows1(character))
	r.add("nfc_normalize", "text", "text in Unicode's composed form.", plain,
		rows1(func(c *Call, s string) text { return c.built(norm.NFC.AppendString(c.scratch(), s)) }))
	r.add("strip_accents", "text", "text without the marks on its letters.", plain, rows1(stripAccents))
	r.add("encode", "text", "The UTF-8 bytes of text.", Cheap, signature(unchanged, types.Binary, types.String))
	r.add("decode", "bytes", "The string whose UTF-8 bytes these are.", MayFail,
		rows1(func(c *Call, s string) text { return c.copyText(c.checkUTF8(s)) }).taking(types.Binary))
	r.add("hex to_hex", "x", "An integer, or the bytes of a string or a BINARY, in hexadecimal.", plain,
		append(ofBytes(appendUpperHex), inRadix(16)...)...)
	r.add("unhex from_hex", "text", "The BINARY that hexadecimal digits spell.", MayFail, decoding(func(buffer, digits []byte) ([]byte, error) {
		if len(digits)%2 == 1 {
			digits = append([]byte{'0'}, digits...)
		}
		return hex.AppendDecode(buffer, digits)
	}))
	r.add("bin to_binary", "x", "An integer in binary.", plain, inRadix(2)...)
	r.add("to_base", "x, radix", "An integer that is not negative, in a radix from 2 to 36.", MayFail, rows2(toBase))
	r.add("to_base64 base64", "bytes", "A BINARY in Base64.", plain, ofBytes(base64.StdEncoding.AppendEncode)[1])
	r.add("from_base64", "text", "The BINARY that Base64 spells.", MayFail, decoding(base64.StdEncoding.AppendDecode))
	r.add("url_encode", "text", "text with all but letters, digits and -_.~ as % escapes.", plain,
		rows1(func(c *Call, s string) text { return c.copyText(strings.ReplaceAll(url.QueryEscape(s), "+", "%20")) }))
	r.add("url_decode", "text", "text with its % escapes undone.", MayFail, rows1(urlDecode))
	r.add("hash", "x, ...", "A UBIGINT that equal arguments share. It is not DuckDB's, and may change between releases.", TakesNulls,
		overload{derive: bindHash, kernel: hashArguments})
	r.add("uuid gen_random_uuid", "", "A random UUID as a string, new for each row.", Volatile, rows0(randomUUID))
	r.add("md5", "x", "The MD5 digest of a string or a BINARY, in hexadecimal.", plain, ofBytes(func(buffer, bytes []byte) []byte {
		digest := md5.Sum(bytes) //nolint:gosec // see the import
		return hex.AppendEncode(buffer, digest[:])
	})...)
	r.add("sha1", "x", "The SHA-1 digest.", plain, ofBytes(func(buffer, bytes []byte) []byte {
		digest := sha1.Sum(bytes) //nolint:gosec // see the import
		return hex.AppendEncode(buffer, digest[:])
	})...)
	r.add("sha256", "x", "The SHA-256 digest.", plain, ofBytes(func(buffer, bytes []byte) []byte {
		digest := sha256.Sum256(bytes)
		return hex.AppendEncode(buffer, digest[:])
	})...)
}

func firstCode(ifEmpty int64) func(string) int64 {
	return func(s string) int64 {
		for _, first := range s {
			return int64(first)
		}
		return ifEmpty
	}
}

func character(c *Call, code int64) text {
	if code < 0 || code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
		c.check(errNoCharacter)
	}
	return c.built(utf8.AppendRune(c.scratch(), rune(code)))
}

func stripAccents(c *Call, s string) text {
	if characters(s) == byteCount(s) {
		return c.copyText(s)
	}
	bare := strings.Map(func(r rune) rune {
		if unicode.IsMark(r) {
			return -1
		}
		return r
	}, norm.NFD.String(s))
	return c.built(norm.NFC.AppendString(c.scratch(), bare))
}

// checkUTF8 returns s, or fails the row and returns nothing.
func (c *Call) checkUTF8(s string) string {
	if !utf8.ValidString(s) {
		c.check(errNotUTF8)
		return ""
	}
	return s
}

// ofBytes returns the overloads, for STRING and for BINARY, of a function that spells bytes as text.
func ofBytes(spell func(buffer, bytes []byte) []byte) []overload {
	o := rows1(func(c *Call, s string) text { return c.built(spell(c.scratch(), memory.AsBytes(s))) })
	return []overload{o, o.taking(types.Binary)}
}

func decoding(decode func(buffer, spelled []byte) ([]byte, error)) overload {
	return rows1(func(c *Call, s string) text {
		buffer, err := decode(c.scratch(), memory.AsBytes(s))
		c.check(err)
		return c.built(buffer)
	}).returning(types.Binary)
}

func appendUpperHex(buffer, bytes []byte) []byte {
	for _, b := range bytes {
		buffer = append(buffer, upperHexDigits[b>>4], upperHexDigits[b&15])
	}
	return buffer
}

// inRadix returns the overloads that spell the 64 bits of an integer.
func inRadix(radix int) []overload {
	o := rows1(func(c *Call, x exact) text { return c.digits(x.Lo, radix) })
	return []overload{o.taking(types.BigInt), o.taking(types.UBigInt)}
}

func (c *Call) digits(x uint64, radix int) text {
	var lowerCase [64]byte
	return c.built(appendMapped(c.scratch(), string(strconv.AppendUint(lowerCase[:0], x, radix)), 'a', toUpper))
}

func toBase(c *Call, x, radix int64) text {
	switch {
	case x < 0:
		c.check(errNegative)
	case radix < 2 || radix > 36:
		c.check(errRadix)
	default:
		return c.digits(uint64(x), int(radix))
	}
	return text{}
}

func urlDecode(c *Call, s string) text {
	decoded, err := url.PathUnescape(s)
	c.check(err)
	return c.copyText(c.checkUTF8(decoded))
}

func bindHash(b *Binding, args []coerce.Operand) bool {
	b.Params, b.Result = make([]types.Type, len(args)), types.UBigInt
	for i, arg := range args {
		b.Params[i] = arg.Type
	}
	return len(args) > 0
}

func hashArguments(c *Call) {
	if c.hasher == nil {
		c.hasher = &compute.Hasher{}
	}
	columns, out := make([]*vector.Vector, len(c.args)), results[exact](c)
	for i := range c.args {
		columns[i] = &c.args[i].Vector
		columns[i].Const, columns[i].Len = columns[i].Len < c.rows, c.rows
	}
	for row, hash := range c.hasher.Hash(0, columns...) {
		out[row].Lo = hash
	}
}

func randomUUID(c *Call) text {
	const version4, variant = 0x40, 0x80
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	id[6], id[8] = id[6]&0x0f|version4, id[8]&0x3f|variant
	return c.built(fmt.Appendf(c.scratch(), "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
}
