package like

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"strings"
	"testing"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func TestAgreesWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	texts := make([]vector.Value, 150)
	for i := range texts {
		texts[i].Bytes = spell(random, 2+i, "a", "a", "b", "é", "%", "\n")
	}
	var column vector.Vector
	column.SetValues(types.String, texts...)
	mask := make(vector.Bitmap, vector.BitmapWords(len(texts)))
	translation := strings.NewReplacer("$%", "%", "%", ".*", "_", ".")
	for range 1500 {
		source := spell(random, 9, "a", "ab", "b", "é", "%", "%", "_", "$%")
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

func TestAutomatonAgreesWithPackageRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	decisions := 0
	for range 3000 {
		source := spell(random, 9, "a", "b", ".", "*", "+", "?", "|", "^", "$", "(a|b.)", "[^a]", "(?i)A", "(?s)", `\b`, "(?m)", "{2}", "é")
		reference, err := regexp.Compile(source)
		if err != nil {
			continue
		}
		tree, _ := syntax.Parse(source, syntax.Perl)
		automaton, err := NewAutomaton(tree)
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			text := spell(random, 8, "a", "a", "b", "b", "A", " ", "\n", "é")
			if got, decided := automaton.Match(text); decided {
				if decisions++; got != reference.MatchString(text) {
					t.Fatalf("%q in %q gives %v", source, text, got)
				}
			}
		}
	}
	if decisions < 10_000 {
		t.Errorf("only %d texts were decided", decisions)
	}
}

func spell(random *rand.Rand, most int, parts ...string) (text string) {
	for range random.IntN(most) {
		text += parts[random.IntN(len(parts))]
	}
	return text
}
