package textvalue

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestPlainNumbersAgreeWithTheirGrammar(t *testing.T) {
	const alphabet = "0001234567899.-,/: \xff\x8a"
	grammar, random := regexp.MustCompile(`^-?(0|[1-9]\d*)(?:\.(\d+))?$`), rand.New(rand.NewPCG(1, 2))
	buffer := make([]byte, plainDigits)
	for range 100_000 {
		for i := range buffer {
			buffer[i] = alphabet[random.IntN(len(alphabet)>>random.IntN(2)+random.IntN(2)*3)%len(alphabet)]
		}
		size := random.IntN(plainDigits + 1)
		parts := grammar.FindStringSubmatch(string(buffer[:size]))
		// The room after a number decides how it is read.
		for _, text := range [][]byte{buffer[:size], buffer[:size:size]} {
			value, whole, scale, ok := scanPlain(text, '.')
			if ok != (parts != nil) {
				t.Fatalf("%q: got %v", text, ok)
			}
			if want, _ := strconv.ParseInt(strings.Replace(string(text), ".", "", 1), 10, 64); ok && (value != want || whole != len(parts[1]) || scale != len(parts[2])) {
				t.Fatalf("%q: got %d with %d and %d digits", text, value, whole, scale)
			}
		}
	}
}
