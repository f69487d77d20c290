package decimal

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// Why a conversion fails. They are fixed values, so that a failing row allocates nothing.
var (
	ErrSyntax = errors.New("not a number")
	ErrRange  = errors.New("out of range")
)

const digitsPerWord = 18

// Append appends a number with exactly scale digits after the point.
func Append(text []byte, a Int, scale int) []byte {
	if a.Hi < 0 {
		text = append(text, '-')
	}
	var buffer [2 * types.MaxPrecision]byte
	digits := appendMagnitude(buffer[:0], Abs(a))
	if scale == 0 {
		return append(text, digits...)
	}
	whole := max(len(digits)-scale, 0)
	if text = append(text, digits[:whole]...); whole == 0 {
		text = append(text, '0')
	}
	return appendPadded(append(text, '.'), digits[whole:], scale)
}

func appendMagnitude(text []byte, a Int) []byte {
	if a.Hi == 0 {
		return strconv.AppendUint(text, a.Lo, 10)
	}
	high, low := divideMagnitudes(a, powers[digitsPerWord])
	var buffer [digitsPerWord]byte
	return appendPadded(appendMagnitude(text, high), strconv.AppendUint(buffer[:0], low.Lo, 10), digitsPerWord)
}

func appendPadded(text, digits []byte, width int) []byte {
	for range width - len(digits) {
		text = append(text, '0')
	}
	return append(text, digits...)
}

// Parse reads a number, such as " -1_000.5e-2", at a scale. Further digits round half away from zero.
func Parse(text string, scale int) (Int, error) {
	if value, ok := parsePlain(text, scale); ok {
		return vector.Int128From(value), nil
	}
	text, negative := cutSign(strings.TrimSpace(text))
	whole, text := cutDigits(text)
	var fraction string
	if strings.HasPrefix(text, ".") {
		fraction, text = cutDigits(text[1:])
	}
	exponent, ok := parseExponent(text)
	if !ok || whole == "" && fraction == "" {
		return Int{}, ErrSyntax
	}
	wanted := len(whole) - strings.Count(whole, "_") + exponent + scale
	magnitude, ok := leadingDigits([2]string{whole, fraction}, wanted)
	if !ok {
		return Int{}, ErrRange
	}
	return withSign(magnitude, negative), nil
}

// parsePlain reads the usual case: digits and perhaps a point, which need no rounding and fit in 64 bits.
func parsePlain(text string, scale int) (value int64, ok bool) {
	text, negative := cutSign(text)
	if len(text)+scale > digitsPerWord {
		return 0, false
	}
	point := -1
	for i := range len(text) {
		switch digit := text[i] - '0'; {
		case digit <= 9:
			value = value*10 + int64(digit)
		case text[i] == '.' && point < 0 && i > 0 && len(text)-i-1 <= scale:
			point, scale = i, scale-(len(text)-i-1)
		default:
			return 0, false
		}
	}
	if value *= int64(powers[scale].Lo); negative {
		value = -value
	}
	return value, text != ""
}

func cutSign(text string) (rest string, negative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// cutDigits splits off leading digits, with single underscores between them.
func cutDigits(text string) (digits, rest string) {
	isDigit := func(i int) bool { return i < len(text) && text[i]-'0' <= 9 }
	end := 0
	for isDigit(end) || end > 0 && isDigit(end+1) && text[end] == '_' {
		end++
	}
	return text[:end], text[end:]
}

func parseExponent(text string) (int, bool) {
	if text == "" {
		return 0, true
	}
	if text[0] != 'e' && text[0] != 'E' {
		return 0, false
	}
	exponent, err := strconv.ParseInt(text[1:], 10, 32)
	return int(exponent), err == nil
}

// leadingDigits returns the integer made of the first wanted digits, rounded by the next, or padded with zeros.
func leadingDigits(parts [2]string, wanted int) (value Int, ok bool) {
	for _, part := range parts {
		for i := range len(part) {
			digit := Int{Lo: uint64(part[i] - '0')}
			switch {
			case part[i] == '_':
				continue
			case wanted == 0 && digit.Lo >= 5:
				return value.Add(Int{Lo: 1}), true
			case wanted <= 0:
				return value, true
			case value.Hi == 0 && value.Lo < math.MaxUint64/10:
				value.Lo = value.Lo*10 + digit.Lo
			case value.Compare(powers[types.MaxPrecision-1]) >= 0:
				return value, false
			default:
				value, _ = Multiply(value, Int{Lo: 10})
				value = value.Add(digit)
			}
			wanted--
		}
	}
	if wanted <= 0 || wanted > types.MaxPrecision {
		return value, wanted <= 0 || value == Int{}
	}
	return Multiply(value, powers[wanted])
}

// ParseInteger is Parse at scale 0, and also reads 0x1F and 0b101.
func ParseInteger(text string) (Int, error) {
	if value, ok := parsePlain(text, 0); ok {
		return vector.Int128From(value), nil
	}
	if text = strings.TrimSpace(text); len(text) > 2 && text[0] == '0' && strings.IndexByte("xXbB", text[1]) >= 0 {
		value, err := strconv.ParseUint(text, 0, 64)
		return Int{Lo: value}, classify(err)
	}
	return Parse(text, 0)
}

func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return ErrRange
	}
	return ErrSyntax
}

// ParseFloat reads a float of 32 or 64 bits, which may be inf or nan. One that is too large is inf.
func ParseFloat(text string, bits int) (float64, error) {
	text = strings.TrimSpace(text)
	switch unsigned, _ := cutSign(text); {
	case strings.EqualFold(unsigned, "nan"):
		return math.NaN(), nil
	case len(unsigned) > 1 && unsigned[1]|0x20 == 'x':
		return 0, ErrSyntax
	case strings.IndexByte(unsigned, '_') > 0:
		if _, err := Parse(text, 0); errors.Is(err, ErrSyntax) {
			return 0, ErrSyntax
		}
		text = strings.ReplaceAll(text, "_", "")
	}
	value, err := strconv.ParseFloat(text, bits)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, ErrSyntax
	}
	return value, nil
}

// AppendFloat appends the shortest text that reads back as the same float of 32 or 64 bits.
func AppendFloat(text []byte, x float64, bits int) []byte {
	const leastPlain, greatestPlain = 1e-4, 1e16
	switch magnitude := math.Abs(x); {
	case math.IsNaN(x):
		return append(text, "nan"...)
	case math.IsInf(x, 1):
		return append(text, "inf"...)
	case math.IsInf(x, -1):
		return append(text, "-inf"...)
	case x != 0 && magnitude < leastPlain && (bits == 64 || float32(magnitude) < leastPlain), magnitude >= greatestPlain:
		return strconv.AppendFloat(text, x, 'e', -1, bits)
	}
	start := len(text)
	if text = strconv.AppendFloat(text, x, 'f', -1, bits); bytes.IndexByte(text[start:], '.') < 0 {
		text = append(text, ".0"...)
	}
	return text
}

const twoToThe64 = 1 << 64

// ToFloat returns a number as a float.
func ToFloat(a Int, scale int) float64 {
	const exactLimit, greatestExactPower = 1 << 53, 22
	if scale > greatestExactPower {
		var buffer [2 * types.MaxPrecision]byte
		value, _ := strconv.ParseFloat(string(Append(buffer[:0], a, scale)), 64)
		return value
	}
	if magnitude := Abs(a); scale == 0 || magnitude.Hi == 0 && magnitude.Lo <= exactLimit {
		return wholeToFloat(a) / math.Pow10(scale)
	}
	whole, fraction := Divide(a, powers[scale])
	return wholeToFloat(whole) + wholeToFloat(fraction)/math.Pow10(scale)
}

func wholeToFloat(a Int) float64 {
	if a.IsInt64() {
		return float64(int64(a.Lo))
	}
	magnitude := Abs(a)
	return math.Copysign(float64(uint64(magnitude.Hi))*twoToThe64+float64(magnitude.Lo), float64(a.Hi))
}

// FromFloat returns a whole float as an integer, and whether it fits.
func FromFloat(x float64) (Int, bool) {
	magnitude := math.Abs(x)
	if magnitude < twoToThe64/2 {
		return vector.Int128From(int64(x)), true
	}
	if !(magnitude < twoToThe64*twoToThe64/2) {
		return Int{}, false
	}
	return withSign(Int{Hi: int64(magnitude / twoToThe64), Lo: uint64(math.Mod(magnitude, twoToThe64))}, x < 0), true
}
