package textvalue

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
)

// plainDigits is how many digits always fit in 64 bits.
const plainDigits = 18

const wordSize = 8

// marks returns the decimal separator of one spelling of numbers, and the thousands separator that goes with it.
func (s Spellings) marks() (point byte, thousands string) {
	if s&DecimalPoint != 0 {
		return '.', ","
	}
	return ',', "."
}

// scanPlain reads the usual number: perhaps a minus, then a few digits without
// leading zeros, and perhaps a point among them. It returns them all as one integer.
func scanPlain(text []byte, point byte) (value int64, whole, scale int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	switch {
	case len(text) == 0 || len(text) > plainDigits:
		return 0, 0, 0, false
	case len(text) <= wordSize && cap(text) >= wordSize:
		value, whole, ok = scanWord(binary.LittleEndian.Uint64(text[:wordSize]), len(text), point)
	default:
		value, whole, ok = scanBytes(text, point)
	}
	if negative {
		value = -value
	}
	return value, whole, max(len(text)-whole-1, 0), ok && whole > 0 && (whole == 1 || text[0] != '0') && whole != len(text)-1
}

// scanBytes reads digits and at most one point, and counts the digits before that.
func scanBytes(text []byte, point byte) (value int64, whole int, ok bool) {
	whole = len(text)
	for i, b := range text {
		switch {
		case isDigit(b):
			value = value*10 + int64(b-'0')
		case b != point || whole < len(text):
			return 0, 0, false
		default:
			whole = i
		}
	}
	return value, whole, true
}

// scanWord is scanBytes for the first size bytes of a word. It has no loop, whose length would be mispredicted.
func scanWord(word uint64, size int, point byte) (value int64, whole int, ok bool) {
	const ones = 0x0101010101010101
	digits := (word ^ '0'*ones) << (8 * (wordSize - size) & 63) // with zeros in front
	whole = size
	if others := (digits + (0x80-10)*ones | digits) & (0x80 * ones); others != 0 {
		at := bits.TrailingZeros64(others) & 56
		if others&(others-1) != 0 || byte(digits>>at) != point^'0' {
			return 0, 0, false
		}
		digits, whole = digits&(^uint64(0xff)<<at)|digits&(1<<at-1)<<8, size-wordSize+at/8
	}
	// Each step joins neighbours: digits into pairs, pairs into fours, fours into all eight.
	digits = (digits*10 + digits>>8) & 0x00ff00ff00ff00ff
	digits = (digits*100 + digits>>16) & 0x0000ffff0000ffff
	return int64(uint32(digits*10000 + digits>>32)), whole, true
}

// A number is any number as it was written.
type number struct {
	canonical   []byte // as SQL would write it; the storage is reused
	whole       int    // digits before the point
	scale       int    // digits after it
	significant int    // digits from the first to the last that is not zero
	needed      int    // the scale that holds it exactly
	isFloat     bool   // it has an exponent, or is not finite
	isCode      bool   // it has a leading zero or looks like a telephone number, so its spelling matters
}

// scan reads a trimmed number in one spelling.
func (n *number) scan(text string, spelling Spellings) bool {
	const telephoneDigits = 7
	*n = number{canonical: n.canonical[:0]}
	text, plus := n.scanSign(text)
	if strings.EqualFold(text, "nan") || strings.EqualFold(text, "inf") || strings.EqualFold(text, "infinity") {
		n.canonical, n.isFloat = append(n.canonical, text...), true
		return true
	}
	point, thousands := spelling.marks()
	start := len(n.canonical)
	text = n.scanWhole(text, thousands)
	n.whole = len(n.canonical) - start
	if text != "" && text[0] == point {
		var fraction string
		if fraction, text = cutDigits(text[1:]); fraction == "" {
			return false
		}
		n.canonical, n.scale = append(append(n.canonical, '.'), fraction...), len(fraction)
		n.needed = len(strings.TrimRight(fraction, "0"))
	}
	n.isCode = n.whole > 1 && n.canonical[start] == '0' || plus && n.scale == 0 && n.whole >= telephoneDigits
	n.countSignificant(n.canonical[start:])
	return n.whole+n.scale > 0 && (text == "" || n.scanExponent(text))
}

func (n *number) scanSign(text string) (rest string, plus bool) {
	for _, minus := range [...]string{"-", "\u2212"} {
		if rest, ok := strings.CutPrefix(text, minus); ok {
			n.canonical = append(n.canonical, '-')
			return rest, false
		}
	}
	return strings.CutPrefix(text, "+")
}

// scanWhole consumes digits, which may be in groups of three.
func (n *number) scanWhole(text, thousands string) string {
	const groupDigits = 3
	digits, text := cutDigits(text)
	n.canonical = append(n.canonical, digits...)
	if text == "" || digits == "" || len(digits) > groupDigits || digits[0] == '0' {
		return text
	}
	for _, separator := range [...]string{thousands, "\u00a0", "\u202f"} {
		for strings.HasPrefix(text, separator) {
			group, rest := cutDigits(text[len(separator):])
			if len(group) != groupDigits {
				return text
			}
			n.canonical, text = append(n.canonical, group...), rest
		}
	}
	return text
}

func (n *number) countSignificant(digits []byte) {
	count := 0
	for _, digit := range digits {
		if digit != '.' && (digit != '0' || count > 0) {
			count++
		}
		if digit > '0' {
			n.significant = count
		}
	}
}

func (n *number) scanExponent(text string) bool {
	const leastExponent, greatestExponent = -324, 309
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	exponent, err := strconv.Atoi(text[1:])
	n.canonical, n.isFloat, n.needed = append(n.canonical, text...), true, n.needed-exponent
	return err == nil && leastExponent <= exponent && exponent <= greatestExponent-n.whole
}
