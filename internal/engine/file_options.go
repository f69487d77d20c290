package engine

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/textfile"
	"github.com/oribi-db/oribi/internal/textvalue"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/vector/types"
)

// An option stores its value, or says what it expects.
type option func(bind.Argument) error

// options are those of one function or statement, by name.
type options map[string]option

func (o options) apply(owner string, given []bind.Argument) error {
	for _, argument := range given {
		name := strings.ToLower(argument.Name)
		if o[name] == nil {
			err := fmt.Errorf("%s does not support the option %q", owner, argument.Name)
			if nearest := sql.Nearest(name, slices.Sorted(maps.Keys(o))); nearest != "" {
				err = fmt.Errorf("%w; did you mean %s?", err, nearest)
			}
			return err
		}
		if err := o[name](argument); err != nil {
			return fmt.Errorf("the option %s of %s: %w", name, owner, err)
		}
	}
	return nil
}

func textOption(into *string) option {
	return func(argument bind.Argument) error {
		if !isText(argument.Value) {
			return errors.New("expected a string")
		}
		*into = argument.Value.Value.Bytes
		return nil
	}
}

// textsOption adds a string, or a list of them.
func textsOption(into *[]string) option {
	return func(argument bind.Argument) error {
		items := argument.Items
		if len(items) == 0 {
			items = []bind.Argument{argument}
		}
		for _, item := range items {
			if !isText(item.Value) {
				return errors.New("expected a string or a list of strings")
			}
			*into = append(*into, item.Value.Value.Bytes)
		}
		return nil
	}
}

// wordOption takes one of the keys of values, in any case.
func wordOption[T any](into *T, values map[string]T) option {
	return func(argument bind.Argument) error {
		if argument.Value != nil {
			if value, ok := values[strings.ToLower(expr.FormatValue(argument.Value.Type, argument.Value.Value))]; ok {
				*into = value
				return nil
			}
		}
		return fmt.Errorf("expected one of '%s'", strings.Join(slices.Sorted(maps.Keys(values)), "', '"))
	}
}

func switchOption[T any](into *T, on, off T) option {
	return wordOption(into, map[string]T{"true": on, "1": on, "false": off, "0": off})
}

func boolOption(into *bool) option { return switchOption(into, true, false) }

func choiceOption(into *textfile.Choice) option { return switchOption(into, textfile.Yes, textfile.No) }

func characterOption(into *byte) option {
	return func(argument bind.Argument) error {
		var text string
		err := textOption(&text)(argument)
		if text == `\t` {
			text = "\t"
		}
		if err != nil || len(text) != 1 || strings.ContainsAny(text, "\r\n\x00") {
			return errors.New("expected one ASCII character that does not end a line")
		}
		*into = text[0]
		return nil
	}
}

func (o options) addDelimiter(into *byte) {
	for _, name := range []string{"delim", "delimiter", "sep"} {
		o[name] = characterOption(into)
	}
}

// excludeOption takes a word that rules out spellings.
func excludeOption(into *textvalue.Spellings, words map[string]textvalue.Spellings) option {
	return func(argument bind.Argument) error {
		var excluded textvalue.Spellings
		err := wordOption(&excluded, words)(argument)
		*into |= excluded
		return err
	}
}

// typesOption takes {name: 'type', ...}. It also adds the names to names, unless that is nil.
func (st *statement) typesOption(into *[]source.Field, names *[]string) option {
	return func(argument bind.Argument) error {
		if len(argument.Items) == 0 || slices.ContainsFunc(argument.Items, func(item bind.Argument) bool { return item.Name == "" || !isText(item.Value) }) {
			return errors.New("expected names and types, as in {'id': 'INTEGER'}")
		}
		for _, item := range argument.Items {
			t, err := st.parseType(item.Value.Value.Bytes)
			if failure, ok := errors.AsType[*sql.Error](err); ok {
				err = errors.New(failure.Message) // Its position is not one in the statement.
			}
			if err != nil {
				return fmt.Errorf("the type of %q: %w", item.Name, err)
			}
			if *into = append(*into, source.Field{Name: item.Name, Type: t}); names != nil {
				*names = append(*names, item.Name)
			}
		}
		return nil
	}
}

func (st *statement) parseType(text string) (types.Type, error) {
	name, err := sql.ParseType(text)
	if err != nil {
		return types.Null, err
	}
	return bind.Type(name, st.bindOptions())
}

// textOptions are those that CSV and JSON Lines share.
func (st *statement) textOptions(o *textfile.Options) options {
	return options{
		"types":           st.typesOption(&o.Types, nil),
		"all_varchar":     boolOption(&o.AllText),
		"encoding":        textOption(&o.Encoding),
		"dateformat":      textsOption(&o.DateFormats),
		"timestampformat": textsOption(&o.DateFormats),
		"date_order":      excludeOption(&o.Excluded, map[string]textvalue.Spellings{"dmy": textvalue.MonthFirst, "mdy": textvalue.DayFirst}),
	}
}

func (st *statement) csvOptions(o *textfile.Options) options {
	all := st.textOptions(o)
	all.addDelimiter(&o.Delimiter)
	maps.Copy(all, options{
		"escape":             characterOption(&o.Escape),
		"header":             choiceOption(&o.Header),
		"names":              textsOption(&o.Names),
		"columns":            st.typesOption(&o.Types, &o.Names),
		"nullstr":            textsOption(&o.Nulls),
		"allow_quoted_nulls": choiceOption(&o.QuotedNulls),
		"trim":               choiceOption(&o.Trim),
		"null_padding":       boolOption(&o.NullPadding),
		"keep_empty_rows":    boolOption(&o.KeepEmptyRows),
		"decimal_separator":  excludeOption(&o.Excluded, map[string]textvalue.Spellings{".": textvalue.DecimalComma, ",": textvalue.DecimalPoint}),
		"quote": func(argument bind.Argument) error {
			if o.Unquoted = isText(argument.Value) && argument.Value.Value.Bytes == ""; o.Unquoted {
				return nil
			}
			return characterOption(&o.Quote)(argument)
		},
		"skip": func(argument bind.Argument) error {
			count := argument.Value
			if count == nil || !count.Type.IsInteger() || count.Value.Null || count.Value.Int.Lo > math.MaxInt32 {
				return errors.New("expected a number of lines")
			}
			o.Skip, o.HasSkip = int(count.Value.Int.Lo), true
			return nil
		},
	})
	return all
}
