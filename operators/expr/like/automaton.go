package like

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// maxStates bounds an automaton's memory, at 512 bytes a state.
const maxStates = 1000

// The transitions that lead to no state.
const (
	unexplored = -iota
	matched
	hopeless
	undecided
)

// An Automaton tests ASCII text against a regular expression with one table lookup for each
// byte, which is many times faster than package regexp. It makes its states as it reaches
// them, so it is for one goroutine.
type Automaton struct {
	program *syntax.Prog
	states  []state                // from 1, which is the start
	next    [][utf8.RuneSelf]int32 // by state and byte
	known   map[string]int32       // states by their threads
}

// A state is the set of instructions at which a match may go on.
type state struct {
	threads      []uint32
	matchesAtEnd bool
}

// NewAutomaton returns an automaton that looks for a pattern anywhere in a text.
func NewAutomaton(pattern *syntax.Regexp) (*Automaton, error) {
	program, err := syntax.Compile(pattern.Simplify())
	if err != nil {
		return nil, err
	}
	a := &Automaton{program: program, states: make([]state, 1), next: make([][utf8.RuneSelf]int32, 1), known: map[string]int32{}}
	needsNeighbours := func(instruction syntax.Inst) bool {
		return instruction.Op == syntax.InstEmptyWidth && syntax.EmptyOp(instruction.Arg)&^(syntax.EmptyBeginText|syntax.EmptyEndText) != 0
	}
	if a.next[0][0] = undecided; !slices.ContainsFunc(program.Inst, needsNeighbours) {
		start := a.stateFor(nil, syntax.EmptyBeginText)
		a.next[0][0] = start
	}
	return a, nil
}

// Match reports whether text has a match. It does not decide if the text is empty or
// not ASCII, if the pattern looks at line or word boundaries, or once there are too many states.
func (a *Automaton) Match(text string) (matches, decided bool) {
	at := a.next[0][0]
	for i := 0; i < len(text) && at > 0; i++ {
		if text[i] >= utf8.RuneSelf {
			return false, false
		}
		from := at
		if at = a.next[from][text[i]]; at == unexplored {
			at = a.advance(from, text[i])
			a.next[from][text[i]] = at
		}
	}
	return at == matched || at > 0 && a.states[at].matchesAtEnd, at != undecided && text != ""
}

func (a *Automaton) advance(from int32, character byte) int32 {
	var threads []uint32
	for _, thread := range a.states[from].threads {
		if instruction := &a.program.Inst[thread]; instruction.Op != syntax.InstEmptyWidth && instruction.MatchRune(rune(character)) {
			threads = append(threads, instruction.Out)
		}
	}
	return a.stateFor(threads, 0)
}

// stateFor returns the state of some threads and of a new one from the pattern's start.
func (a *Automaton) stateFor(threads []uint32, holding syntax.EmptyOp) int32 {
	threads, matches := a.follow(append(threads, uint32(a.program.Start)), holding)
	var key []byte
	for _, thread := range threads {
		key = binary.AppendUvarint(key, uint64(thread))
	}
	switch {
	case matches:
		return matched
	case len(threads) == 0:
		return hopeless
	case a.known[string(key)] != 0:
		return a.known[string(key)]
	case len(a.states) > maxStates:
		return undecided
	}
	_, matchesAtEnd := a.follow(slices.Clone(threads), syntax.EmptyEndText)
	a.known[string(key)] = int32(len(a.states))
	a.states, a.next = append(a.states, state{threads, matchesAtEnd}), append(a.next, [utf8.RuneSelf]int32{})
	return int32(len(a.states) - 1)
}

// follow takes every step that needs no character, given the assertions that hold. It returns
// the instructions, in order, that wait for a character or for the end, and whether one is a match.
func (a *Automaton) follow(pending []uint32, holding syntax.EmptyOp) (waiting []uint32, matches bool) {
	seen := make([]bool, len(a.program.Inst))
	for len(pending) > 0 {
		thread := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[thread] {
			continue
		}
		seen[thread] = true
		switch instruction := &a.program.Inst[thread]; instruction.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, instruction.Out)
		case syntax.InstEmptyWidth:
			if missing := syntax.EmptyOp(instruction.Arg) &^ holding; missing == 0 {
				pending = append(pending, instruction.Out)
			} else if missing == syntax.EmptyEndText {
				waiting = append(waiting, thread)
			}
		default:
			waiting = append(waiting, thread)
		}
	}
	slices.Sort(waiting)
	return waiting, false
}
