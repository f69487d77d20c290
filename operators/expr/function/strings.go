package function

import (
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var errEmptyFill = errors.New("the fill is empty")

func declareStrings(r *registry) {
	r.group = Strings
	r.add("length len char_length character_length", "text", "The number of characters.", plain, pure1(characters))
	r.add("strlen octet_length", "text", "The number of bytes in a string or a BINARY.", plain,
		pure1(byteCount), pure1(byteCount).taking(types.Binary))
	r.add("bit_length", "text", "The number of bits.", plain, pure1(func(s string) int64 { return 8 * byteCount(s) }))
	r.add("lower lcase", "text", "text in lower case.", plain, rows1(lower))
	r.add("upper ucase", "text", "text in upper case.", plain,
		rows1(func(c *Call, s string) text { return c.built(appendMapped(c.scratch(), s, 'a', toUpper)) }))
	r.add("substring substr", "text, start [, length]", "The characters from start, which counts from 1, or from the end if negative.", plain,
		rows2(func(c *Call, s string, start int64) text { return substring(c, s, start, farAway) }).shortcut(sliceASCII),
		rows3(substring).shortcut(sliceASCII))
	r.add("array_slice", "text, first, last", "text[first:last]: those characters, counting from the end if negative.", plain, rows3(slice))
	r.add("array_extract", "text, position", "text[position]: that character, or the empty string.", plain,
		rows2(func(c *Call, s string, position int64) text { return slice(c, s, position, position) }))
	r.add("left", "text, count", "The first count characters, or all but the last -count.", plain,
		rows2(func(c *Call, s string, count int64) text { return c.part(s, 0, boundary(s, count, count < 0)) }))
	r.add("right", "text, count", "The last count characters, or all but the first -count.", plain,
		rows2(func(c *Call, s string, count int64) text { return c.part(s, boundary(s, count, count >= 0), len(s)) }))
	r.add("trim", "text [, characters]", "text without spaces, or the given characters, at either end.", plain, trims(true, true)...)
	r.add("ltrim", "text [, characters]", "As trim, at the start only.", plain, trims(true, false)...)
	r.add("rtrim", "text [, characters]", "As trim, at the end only.", plain, trims(false, true)...)
	r.add("lpad", "text, length, fill", "text cut to length, or filled up to it on the left.", MayFail, rows3(padding(true)))
	r.add("rpad", "text, length, fill", "text cut to length, or filled up to it on the right.", MayFail, rows3(padding(false)))
	r.add("concat", "x, ...", "The text of all arguments, skipping NULLs.", TakesNulls, rows0(concatenate).deriving(allText(1)))
	r.add("concat_ws", "separator, x, ...", "As concat, with separator between the arguments.", TakesNulls, rows0(join).deriving(allText(2)))
	r.add("repeat", "text, count", "text, count times over.", MayFail, rows2(repeat), rows2(repeat).taking(types.Binary, types.BigInt).returning(types.Binary))
	r.add("replace", "text, old, new", "text with each old replaced by new.", plain, rows3(replace))
	r.add("translate", "text, from, to", "text with each character of from replaced by the one at its place in to, or dropped.", plain, rows3(translate))
	r.add("reverse", "text", "text backwards, keeping marks with their letters.", plain, rows1(reverse))
	r.add("instr strpos position", "text, part", "Where part first occurs, counting from 1, or 0.", plain, pure2(position))
	r.add("split_part", "text, separator, index", "A field of text, counting from 1, or from the end if negative.", plain, rows3(splitPart))
	r.add("length_grapheme", "text", "The number of characters as people see them: a letter with its marks is one.", plain,
		pure1(func(s string) int64 { return int64(uniseg.GraphemeClusterCount(s)) }))
	declareSimilarities(r)
	declareTemplates(r)
}

func slice(c *Call, s string, first, last int64) text {
	if first > 0 {
		first--
	}
	fromEnd := last < 0
	if fromEnd {
		last++
	}
	start := boundary(s, first, first < 0)
	return c.part(s, start, max(start, boundary(s, last, fromEnd)))
}

func lower(c *Call, s string) text { return c.built(appendLower(c.scratch(), s)) }

func appendLower(buffer []byte, s string) []byte {
	return appendMapped(buffer, s, 'A', unicode.ToLower)
}

func toUpper(character rune) rune {
	if character == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(character)
}

// appendMapped changes the case of the 26 letters from first itself, and leaves other scripts to mapping.
func appendMapped(buffer []byte, s string, first byte, mapping func(rune) rune) []byte {
	const ones, letters, caseBitBelowHigh = highBits >> 7, 26, 2
	start := len(buffer)
	buffer = binary.LittleEndian.AppendUint64(append(buffer, s...), 0) // so that the last word is whole
	for i := start; i < start+len(s); i += 8 {
		word := binary.LittleEndian.Uint64(buffer[i:])
		if word&highBits != 0 {
			buffer = buffer[:i]
			for _, character := range s[i-start:] {
				buffer = utf8.AppendRune(buffer, mapping(character))
			}
			return buffer
		}
		fromFirst := word + uint64(0x80-first)*ones // carries into the high bit of each byte that is at least first
		isLetter := fromFirst &^ (word + uint64(0x80-first-letters)*ones) & highBits
		binary.LittleEndian.PutUint64(buffer[i:], word^isLetter>>caseBitBelowHigh)
	}
	return buffer[:start+len(s)]
}

func trims(left, right bool) []overload {
	trim := func(c *Call, s string, drops func(rune) bool) text {
		start, end := 0, len(s)
		if left {
			start = len(s) - len(strings.TrimLeftFunc(s, drops))
		}
		if right {
			end = start + len(strings.TrimRightFunc(s[start:], drops))
		}
		return c.part(s, start, end)
	}
	isSpace := func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }
	return []overload{
		rows1(func(c *Call, s string) text {
			if s != "" && int8(s[0]) > ' ' && int8(s[len(s)-1]) > ' ' {
				return c.part(s, 0, len(s))
			}
			return trim(c, s, isSpace)
		}),
		rows2(func(c *Call, s, set string) text {
			return trim(c, s, func(r rune) bool { return strings.ContainsRune(set, r) })
		}),
	}
}

func padding(onLeft bool) func(*Call, string, int64, string) text {
	return func(c *Call, s string, length int64, fill string) text {
		missing, fillLength := max(length, 0)-characters(s), characters(fill)
		if missing <= 0 {
			return c.copyText(s[:skip(s, length)])
		}
		if fillLength == 0 {
			c.check(errEmptyFill)
			return text{}
		}
		if !c.hasRoom(missing/fillLength, len(fill)) {
			return text{}
		}
		buffer := c.scratch()
		if !onLeft {
			buffer, s = append(buffer, s...), ""
		}
		buffer = append(appendRepeated(buffer, fill, missing/fillLength), fill[:skip(fill, missing%fillLength)]...)
		return c.built(append(buffer, s...))
	}
}

func appendRepeated(buffer []byte, s string, count int64) []byte {
	buffer = slices.Grow(buffer, int(count)*len(s))
	for range count {
		buffer = append(buffer, s...)
	}
	return buffer
}

func repeat(c *Call, s string, count int64) text {
	if s == "" || count <= 0 || !c.hasRoom(count, len(s)) {
		return text{}
	}
	return c.built(appendRepeated(c.scratch(), s, count))
}

// allText derives a function of at least so many arguments, of any type, that takes them as text.
func allText(least int) derivation {
	return func(b *Binding, args []coerce.Operand) bool {
		b.Params, b.Result = slices.Repeat([]types.Type{types.String}, len(args)), types.String
		return len(args) >= least
	}
}

func concatenate(c *Call) text { return c.joined(0, "") }

func join(c *Call) text {
	if c.args[0].isNull(c.row) {
		c.setNull()
		return text{}
	}
	return c.joined(1, c.stringAt(0))
}

// joined returns the arguments from first on that are not NULL, with a separator between them.
func (c *Call) joined(first int, separator string) text {
	buffer, before := c.scratch(), ""
	for i := first; i < len(c.args) && len(buffer) <= maxTextBytes; i++ {
		if !c.args[i].isNull(c.row) {
			buffer, before = append(append(buffer, before...), c.stringAt(i)...), separator
		}
	}
	return c.built(buffer)
}

func replace(c *Call, s, old, replacement string) text {
	buffer := c.scratch()
	for old != "" && len(buffer) <= maxTextBytes {
		before, after, found := strings.Cut(s, old)
		if !found {
			break
		}
		buffer, s = append(append(buffer, before...), replacement...), after
	}
	return c.built(append(buffer, s...))
}

func translate(c *Call, s, from, to string) text {
	buffer := c.scratch()
	for _, character := range s {
		if at := strings.IndexRune(from, character); at >= 0 {
			rest := to[skip(to, characters(from[:at])):]
			buffer = append(buffer, rest[:skip(rest, 1)]...)
		} else {
			buffer = utf8.AppendRune(buffer, character)
		}
	}
	return c.built(buffer)
}

func reverse(c *Call, s string) text {
	buffer := vector.Resize(c.scratch(), len(s))
	for state := -1; s != ""; {
		cluster := s[:1]
		if len(s) > 1 && s[0]|s[1] >= utf8.RuneSelf {
			cluster, _, _, state = uniseg.FirstGraphemeClusterInString(s, state)
		} else {
			state = -1
		}
		s = s[len(cluster):]
		copy(buffer[len(s):], cluster)
	}
	return c.built(buffer)
}

func position(s, part string) int64 {
	at := strings.Index(s, part)
	if at < 0 {
		return 0
	}
	return characters(s[:at]) + 1
}

func splitPart(c *Call, s, separator string, index int64) text {
	if separator == "" {
		return substring(c, s, index, 1)
	}
	if index < 0 {
		index += int64(strings.Count(s, separator)) + 2
	}
	start := 0
	for field := range strings.SplitSeq(s, separator) {
		if index--; index == 0 {
			return c.part(s, start, start+len(field))
		}
		start += len(field) + len(separator)
	}
	return text{}
}
