package like

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func TestAgreesWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	spell := func(most int, parts ...string) (text string) {
		for range random.IntN(most) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	texts := make([]vector.Value, 150)
	for i := range texts {
		texts[i].Bytes = spell(2+i, "a", "a", "b", "é", "%", "\n")
	}
	var column vector.Vector
	column.SetValues(types.String, texts...)
	mask := make(vector.Bitmap, vector.BitmapWords(len(texts)))
	translation := strings.NewReplacer("$%", "%", "%", ".*", "_", ".")
	for range 1500 {
		source := spell(9, "a", "ab", "b", "é", "%", "%", "_", "$%")
		pattern, err := Compile(source, "$")
		if err != nil {
			t.Fatal(err)
		}
		reference := regexp.MustCompile(`(?s)\A` + translation.Replace(source) + `\z`)
		pattern.Mark(mask, &column)
		for row, text := range texts {
			if want := reference.MatchString(text.Bytes); pattern.Match(text.Bytes) != want || mask.Get(row) != want {
				t.Fatalf("%q LIKE %q should be %v", text.Bytes, source, want)
			}
		}
	}
}

// A matcher that backtracks would never finish this.
func TestManyWildcards(t *testing.T) {
	pattern, _ := Compile(strings.Repeat("%a_", 200)+"%b%", "")
	if pattern.Match(strings.Repeat("a", 100_000)) {
		t.Error("matched text that has no b")
	}
}
