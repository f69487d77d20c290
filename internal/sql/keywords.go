package sql

import "strings"

// wordClass says where a word can stand as a name without quotes.
type wordClass uint8

const (
	plainWord wordClass = iota
	// A clauseWord can name a column, table or function, but would be ambiguous
	// as an alias without AS.
	clauseWord
	// A reservedWord is a name only after AS or a dot.
	reservedWord
)

const (
	reservedWords = `all and any as asc both case cast check collate constraint create default desc
		distinct else end except false fetch for foreign from group having in intersect into is lateral
		leading limit not null offset on or order primary qualify references returning select some
		table then to trailing true union unique using when where window with`
	clauseWords = `anti asof between cross div escape full glob ilike inner isnull join left like natural
		notnull outer pivot positional regexp right rlike semi similar straight_join tablesample unpivot`
	// commonWords are listed only so that lowering them allocates nothing.
	commonWords = `avg by count date exists insert interval max min over partition sum values`
)

type keyword struct {
	word  string
	class wordClass
}

var keywords = func() map[string]keyword {
	table := map[string]keyword{}
	for class, words := range []string{plainWord: commonWords, clauseWord: clauseWords, reservedWord: reservedWords} {
		for word := range strings.FieldsSeq(words) {
			table[word] = keyword{word, wordClass(class)}
		}
	}
	return table
}()

// classify returns word in lower case, and its class.
func classify(word string) (string, wordClass) {
	var lower [16]byte
	if len(word) <= len(lower) {
		for i := range len(word) {
			lower[i] = word[i]
			if 'A' <= word[i] && word[i] <= 'Z' {
				lower[i] += 'a' - 'A'
			}
		}
		if found, ok := keywords[string(lower[:len(word)])]; ok {
			return found.word, found.class
		}
	}
	return strings.ToLower(word), plainWord
}

// QuoteName returns name as SQL text, in double quotes if it needs them.
func QuoteName(name string) string {
	scanner := newLexer(name)
	if first := scanner.next(); first.kind == wordToken && first.text == name && first.class == plainWord {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}
