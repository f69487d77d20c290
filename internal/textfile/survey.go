package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/klauspost/compress/snappy"
	"github.com/zeebo/xxh3"

	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/internal/textvalue"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/calendar"
)

const (
	maxColumns = 20_000
	// blocksPerRound is how many blocks each worker surveys between two merges of what they found.
	blocksPerRound = 32
)

var (
	errNoColumns      = errors.New("it is empty, so it has no columns")
	errNotUTF8        = errors.New("the text is not UTF-8; set the option encoding, as in encoding = 'windows-1252' or 'utf-16'")
	errTooManyColumns = fmt.Errorf("the file has more than %d columns", maxColumns)
)

// A grammar is the syntax of one file.
type grammar interface {
	// newSplitter returns a splitter for the given columns. It may reuse the memory of old, which may be nil.
	newSplitter(names []string, old splitter) splitter
}

// A splitter finds the records and cells of blocks, for one goroutine.
type splitter interface {
	// cut returns the length of the whole records at the start of text, which more text follows.
	cut(text []byte) int
	// split takes a block of whole records, and returns how many they are. It may append to text.
	split(text []byte) (rows int, err error)
	// names returns the columns. Each split may add to them.
	names() []string
	// cells returns the cells of a column for the rows first+rows[i], and perhaps for those between. They are valid until the next call.
	cells(column int, first int32, rows []int32) (text []byte, cells []textvalue.Cell)
	// offsetOf returns where a row starts.
	offsetOf(row int32) int
}

// A syntaxError is a fault at an offset within a block.
type syntaxError struct {
	offset int
	error
}

func syntaxErrorf(offset int, format string, args ...any) error {
	return &syntaxError{offset, fmt.Errorf(format, args...)}
}

// locate adds its line to a syntax error within text, which starts at the given line.
func locate(err error, text []byte, line int) error {
	if failure, ok := errors.AsType[*syntaxError](err); ok {
		return fmt.Errorf("line %d: %w", line+countLines(text[:failure.offset]), failure.error)
	}
	return err
}

func checkUTF8(text []byte) error {
	if utf8.Valid(text) {
		return nil
	}
	for offset := 0; ; {
		r, size := utf8.DecodeRune(text[offset:])
		if r == utf8.RuneError && size == 1 {
			return &syntaxError{offset, errNotUTF8}
		}
		offset += size
	}
}

// A block is a stretch of whole records.
type block struct {
	offset     int64
	size, rows int
	line       int // of its first byte
	checksum   uint64
	kept       []byte // its text, compressed, if the file cannot give that again
}

// A survey is what one pass over a file has found. It never changes afterwards.
type survey struct {
	fileset.File
	grammar     grammar
	conventions textvalue.Conventions
	names       []string
	profiles    []textvalue.Profile
	blocks      []block
	isKept      bool
	keptBytes   int64
}

// surveyAll gives each worker its own files if there are enough, and else shares each file among them.
func (h Host) surveyAll(names []string, syntax Syntax) ([]*survey, error) {
	surveys, threads := make([]*survey, len(names)), h.Instance.Threads
	one := func(i, workers int) (err error) {
		if surveys[i], err = h.survey(names[i], &syntax, workers); err != nil && h.Instance.Check() == nil {
			return syntax.Format.Error(names[i], err)
		}
		return err
	}
	if len(names) >= 2*threads {
		return surveys, h.Instance.Parallel(len(names), func(_, i int) error { return one(i, 1) })
	}
	for i := range names {
		if err := one(i, threads); err != nil {
			return nil, err
		}
	}
	return surveys, nil
}

func (h Host) survey(name string, syntax *Syntax, workers int) (*survey, error) {
	file, handle, err := fileset.Open(h.Files, name)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	key, isSettled := keyOf(file, syntax)
	if known := h.Cache.get(key); known != nil {
		return known, h.Memory.Reserve(known.keptBytes)
	}
	input, err := openStream(file, handle, syntax)
	if err != nil {
		return nil, err
	}
	defer input.close()
	s := &surveyor{host: h, input: input, survey: &survey{File: file, isKept: !input.isPlain}, workers: make([]surveyWorker, workers)}
	if err := s.run(syntax); err != nil {
		return nil, err
	}
	if isSettled {
		h.Cache.put(key, s.survey)
	}
	return s.survey, nil
}

// A surveyor makes a survey.
type surveyor struct {
	*survey
	host    Host
	workers []surveyWorker
	byName  map[string]int // JSON's columns

	mu       sync.Mutex // guards the rest, within a round
	input    *stream
	findings []*finding
	failed   bool
}

type surveyWorker struct {
	splitter splitter
	text     []byte
	packed   []byte
}

// A finding is the survey of one block.
type finding struct {
	block
	names    []string
	profiles []textvalue.Profile
	err      error
}

func (s *surveyor) run(syntax *Syntax) error {
	if err := s.begin(syntax); err != nil {
		return err
	}
	for !s.input.isDone() {
		if err := s.round(); err != nil {
			return err
		}
		for _, f := range s.findings {
			if err := s.merge(f); err != nil {
				return err
			}
		}
	}
	if d, ok := s.grammar.(*dialect); ok {
		s.names = d.finishNames(s.profiles)
		textvalue.Settle(s.profiles, d.delimiter != ';')
	}
	return nil
}

// begin settles the grammar, and moves past what stands above the first row.
func (s *surveyor) begin(syntax *Syntax) error {
	s.conventions.Excluded = syntax.Excluded
	for _, format := range syntax.DateFormats {
		layout, err := calendar.ParseLayout(format)
		if err != nil {
			return fmt.Errorf("the date format %q: %w", format, err)
		}
		s.conventions.Layouts = append(s.conventions.Layouts, layout)
	}
	head, err := s.input.peek(len(byteOrderMark))
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(head, []byte(byteOrderMark)):
		s.input.skip(len(byteOrderMark))
	case bytes.IndexByte(head, 0) >= 0:
		return errNotUTF8
	}
	if syntax.Format == JSON {
		s.grammar, s.byName = jsonGrammar{}, map[string]int{}
		return nil
	}
	d, err := sniff(s.input, syntax)
	if err != nil {
		return err
	}
	// Between commas, "1,5" is more likely a list than a number.
	if d.delimiter == ',' && syntax.Excluded&textvalue.DecimalPoint == 0 {
		s.conventions.Excluded |= textvalue.DecimalComma
	}
	s.grammar, s.profiles = d, make([]textvalue.Profile, d.width)
	return nil
}

// round surveys some blocks. Their faults are left in the findings, so that the first in the file is the one reported.
func (s *surveyor) round() error {
	s.findings = s.findings[:0]
	if len(s.workers) == 1 || s.input.ended || s.input.isPlain && s.Size < int64(s.input.blockSize) {
		s.step(&s.workers[0])
		return s.host.Instance.Check()
	}
	return s.host.Instance.Parallel(blocksPerRound*len(s.workers), func(worker, _ int) error {
		s.step(&s.workers[worker])
		return nil
	})
}

func (s *surveyor) step(w *surveyWorker) {
	if w.splitter == nil {
		w.splitter = s.grammar.newSplitter(nil, nil)
	}
	if f := s.claim(w); f != nil && f.err == nil {
		f.err = locate(s.examine(w, f), w.text, f.line)
	}
}

// claim reads the next block, if there is one.
func (s *surveyor) claim(w *surveyWorker) *finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failed || s.input.isDone() {
		return nil
	}
	f := &finding{}
	f.block, w.text, f.err = s.input.next(w.text, w.splitter)
	s.findings, s.failed = append(s.findings, f), f.err != nil
	return f
}

func (s *surveyor) examine(w *surveyWorker, f *finding) (err error) {
	if err := checkUTF8(w.text); err != nil {
		return err
	}
	if f.rows, err = w.splitter.split(w.text); err != nil || f.rows == 0 {
		return err
	}
	f.names = w.splitter.names()
	f.profiles = make([]textvalue.Profile, len(f.names))
	for column := range f.profiles {
		// A JSON splitter numbers the columns in its own way.
		if s.byName == nil && s.profiles[column].IsText() {
			continue
		}
		const stretch = 1024
		for first := 0; first < f.rows && !f.profiles[column].IsText(); first += stretch {
			text, cells := w.splitter.cells(column, int32(first), compute.Identity(min(stretch, f.rows-first)))
			f.profiles[column].Add(&s.conventions, text, cells)
		}
	}
	if !s.isKept {
		f.checksum = xxh3.Hash(w.text)
		return nil
	}
	w.packed = snappy.Encode(w.packed[:cap(w.packed)], w.text)
	f.kept = slices.Clone(w.packed)
	return s.host.Memory.Reserve(int64(len(f.kept)))
}

func (s *surveyor) merge(f *finding) error {
	if f.err != nil || f.rows == 0 {
		return f.err
	}
	s.blocks, s.keptBytes = append(s.blocks, f.block), s.keptBytes+int64(len(f.kept))
	for i, name := range f.names {
		column := i
		if s.byName != nil {
			column = s.columnNamed(name)
		}
		s.profiles[column].Merge(&f.profiles[i])
	}
	if len(s.profiles) > maxColumns {
		return errTooManyColumns
	}
	return nil
}

func (s *surveyor) columnNamed(name string) int {
	column, known := s.byName[name]
	if !known {
		column, s.byName[name] = len(s.names), len(s.names)
		s.names, s.profiles = append(s.names, name), append(s.profiles, textvalue.Profile{})
	}
	return column
}
