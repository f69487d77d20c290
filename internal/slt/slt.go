// Package slt runs files in the sqllogictest format, which testdata/README.md describes.
package slt

import (
	"crypto/md5"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// An Engine is what a file is run on.
type Engine struct {
	// Conditions are the words of "onlyif" and "skipif" that hold.
	Conditions []string
	// Run runs a script and returns the last statement's rows as text, with NULL as "NULL".
	Run func(script string) ([][]string, error)
	// Reset drops all tables and undoes every SET.
	Reset func() error
}

// A record is one block of a file. Blank lines separate blocks.
type record struct {
	line     int
	preamble []string // comments and conditions
	header   []string // the words of the command
	sql      string
	expected []string
}

// Check runs a file and returns an error that lists every record that went wrong.
// With rewrite, it stores the rows that it got as the expected ones instead.
func Check(path string, engine Engine, rewrite bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	records := parse(string(text))
	var failures []error
	for i := range records {
		r := &records[i]
		if err := r.run(engine, rewrite); err != nil {
			failures = append(failures, fmt.Errorf("%s:%d: %s\n%w", path, r.line, r.sql, err))
		}
	}
	if rewrite {
		failures = append(failures, os.WriteFile(path, []byte(format(records)), 0o644))
	}
	return errors.Join(failures...)
}

func parse(text string) []record {
	var records []record
	line := 1
	for block := range strings.SplitSeq(text, "\n\n") {
		r := record{line: line}
		line += strings.Count(block, "\n") + 2
		lines := strings.Split(strings.Trim(block, "\n"), "\n")
		for len(lines) > 0 && isPreamble(lines[0]) {
			r.preamble, lines = append(r.preamble, lines[0]), lines[1:]
			r.line++
		}
		if len(lines) > 0 {
			r.header, lines = strings.Fields(lines[0]), lines[1:]
		}
		if divider := slices.Index(lines, "----"); divider >= 0 {
			lines, r.expected = lines[:divider], lines[divider+1:]
		}
		r.sql = strings.Join(lines, "\n")
		records = append(records, r)
	}
	return records
}

func isPreamble(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "onlyif ") || strings.HasPrefix(line, "skipif ")
}

func format(records []record) string {
	var blocks []string
	for _, r := range records {
		lines := r.preamble
		if len(r.header) > 0 {
			lines = append(lines, strings.Join(r.header, " "))
		}
		if r.sql != "" {
			lines = append(lines, r.sql)
		}
		if r.expected != nil {
			lines = append(append(lines, "----"), r.expected...)
		}
		if len(lines) > 0 {
			blocks = append(blocks, strings.Join(lines, "\n")+"\n")
		}
	}
	return strings.Join(blocks, "\n")
}

func (r *record) applies(conditions []string) bool {
	for _, line := range r.preamble {
		if verb, condition, _ := strings.Cut(line, " "); verb == "onlyif" || verb == "skipif" {
			if slices.Contains(conditions, condition) != (verb == "onlyif") {
				return false
			}
		}
	}
	return len(r.header) > 0 && (r.header[0] != "plan" || slices.Contains(conditions, "defaults"))
}

func (r *record) run(engine Engine, rewrite bool) error {
	if !r.applies(engine.Conditions) {
		return nil
	}
	switch command := strings.Join(r.header, " "); {
	case command == "reset":
		return engine.Reset()
	case r.header[0] == "hash-threshold":
		return nil // An expectation shows by itself whether it is a hash.
	case command == "statement ok":
		_, err := engine.Run(r.sql)
		return err
	case command == "statement error":
		_, err := engine.Run(r.sql)
		return r.checkError(err, slices.Contains(engine.Conditions, "oribi"))
	case r.header[0] != "query" && command != "plan":
		return fmt.Errorf("unknown command %q", command)
	}
	rows, err := engine.Run(r.sql)
	if err != nil {
		return err
	}
	got := r.lines(rows)
	if rewrite {
		r.expected = got
	} else if !slices.Equal(got, r.expected) {
		return fmt.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(r.expected, "\n"))
	}
	return nil
}

func (r *record) checkError(err error, checkMessage bool) error {
	switch want := strings.Join(r.expected, "\n"); {
	case err == nil:
		return fmt.Errorf("got no error, want %q", want)
	case checkMessage && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "internal error")):
		return fmt.Errorf("want an error with %q, got: %w", want, err)
	}
	return nil
}

// lines puts rows in the form of the record's expectation.
func (r *record) lines(rows [][]string) []string {
	lines := Lines(rows)
	switch {
	case r.header[0] == "plan":
		// The lines above the plan depend on the machine.
		lines = lines[max(0, slices.Index(lines, "PLAN-ROOT SINK")):]
	case slices.Contains(r.header, "rowsort"):
		slices.Sort(lines)
	case slices.Contains(r.header, "valuesort"):
		lines = slices.Sorted(slices.Values(values(lines)))
	}
	if len(r.expected) == 1 && strings.Contains(r.expected[0], " values hashing to ") {
		all := values(lines)
		return []string{fmt.Sprintf("%d values hashing to %x", len(all), md5.Sum([]byte(strings.Join(all, "\n")+"\n")))}
	}
	return lines
}

// Lines spells rows as an expectation does.
func Lines(rows [][]string) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			if cells[j] = escaper.Replace(cell); cell == "" {
				cells[j] = "(empty)"
			}
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return lines
}

var escaper = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)

func values(lines []string) []string { return strings.Split(strings.Join(lines, "\t"), "\t") }
