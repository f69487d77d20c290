package plan

import (
	"encoding/gob"
	"io"
	"sync"
)

// registerNodes runs on first use, so that a program which ships no plan leaves gob's registry alone.
var registerNodes = sync.OnceFunc(func() {
	for name, node := range map[string]Node{
		"Scan": &Scan{}, "Values": &Values{}, "SharedScan": &SharedScan{}, "Filter": &Filter{}, "Project": &Project{}, "Join": &Join{},
		"Aggregate": &Aggregate{}, "Window": &Window{}, "Sort": &Sort{}, "Limit": &Limit{}, "Union": &Union{}, "Exchange": &Exchange{},
		"Recursion": &Recursion{}, "RoundScan": &RoundScan{},
	} {
		gob.RegisterName("oribi/plan."+name, node)
	}
})

// Encode writes the plan in a form that the same version of Oribi can Decode.
func (p *Plan) Encode(w io.Writer) error {
	registerNodes()
	return gob.NewEncoder(w).Encode(p)
}

// Decode reads a plan that Encode wrote.
func Decode(r io.Reader) (*Plan, error) {
	registerNodes()
	p := &Plan{}
	return p, gob.NewDecoder(r).Decode(p)
}
