// Package function declares the scalar functions, operators and casts, and computes them on vectors.
//
// Each function is declared once, in its group's file, with the line that docs/functions.md shows:
//
//	r.add("repeat", "text, count", "text, count times over.", MayFail, rows2(repeat))
//
// rows2 and its siblings read the SQL signature off the Go function, and wrap it in a loop
// that skips NULLs. Hot operations, such as arithmetic and LIKE, have whole-vector kernels instead.
//
// A kernel never returns an error. It marks the rows that it cannot compute, and the
// evaluator decides whether any of them matters.
package function

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/vector/types"
)

// Traits are what planning and evaluation must know of a function.
type Traits uint8

// The traits.
const (
	MayFail        Traits = 1 << iota // for some values
	Volatile                          // gives a new result on each call
	TakesNulls                        // a NULL argument need not give NULL
	Cheap                             // runs at the speed of SIMD, so that skipping rows gains nothing
	readsConstants                    // the result's type depends on an argument's value

	plain Traits = 0
)

// The groups, in the order of the documentation.
const (
	Operators    = "Operators"
	Conditionals = "Conditionals"
	Mathematics  = "Mathematics"
	Strings      = "Strings"
	Patterns     = "Patterns"
	Dates        = "Dates and times"
)

// A Doc describes a function.
type Doc struct {
	Group   string
	Names   string // with spaces between; the first is the one that plans use
	Params  string
	Summary string
}

type declaration struct {
	Doc
	name      string
	traits    Traits
	overloads []overload
}

// A kernel computes c.out from c.args.
type kernel func(c *Call)

// An overload is one of a function's signatures, with its implementation.
type overload struct {
	params   []types.Type
	result   types.Type
	variadic bool // the last parameter may be repeated
	// derive, if not nil, replaces the above for a family of signatures. It sets b.Params and
	// b.Result, may change b.Traits, and reports whether the arguments are of its family.
	derive func(b *Binding, args []coerce.Operand) bool
	kernel kernel
}

// returning changes the result's type to another that is held in the same way.
func (o overload) returning(t types.Type) overload {
	o.result = t
	return o
}

// taking changes the parameters' types to others that are held in the same way.
func (o overload) taking(params ...types.Type) overload {
	o.params = params
	return o
}

// shortcut puts a faster kernel before o's own. It reports whether it could take the batch.
func (o overload) shortcut(fast func(*Call) bool) overload {
	general := o.kernel
	o.kernel = func(c *Call) {
		if !fast(c) {
			general(c)
		}
	}
	return o
}

// deriving makes o the implementation of a family of signatures.
func (o overload) deriving(derive func(*Binding, []coerce.Operand) bool) overload {
	o.derive = derive
	return o
}

type registry struct {
	all    []*declaration
	byName map[string]*declaration
	group  string
}

var functions = sync.OnceValue(func() *registry {
	r := &registry{byName: map[string]*declaration{}}
	for _, declare := range []func(*registry){
		declareOperators, declareBits, declareConditionals, declareMathematics, declareRounding,
		declareStrings, declareEncodings, declarePatterns, declareDateParts, declareDates,
	} {
		declare(r)
	}
	return r
})

// add declares a function. Among overloads that suit a call equally well, the first is taken.
func (r *registry) add(names, params, summary string, traits Traits, overloads ...overload) {
	d := &declaration{Doc: Doc{r.group, names, params, summary}, traits: traits, overloads: overloads}
	d.name, _, _ = strings.Cut(names, " ")
	for name := range strings.FieldsSeq(names) {
		r.byName[name] = d
	}
	r.all = append(r.all, d)
}

// Docs describes every function.
func Docs() []Doc {
	var docs []Doc
	for _, d := range functions().all {
		docs = append(docs, d.Doc)
	}
	return docs
}

// Exists reports whether there is a function of that name.
func Exists(name string) bool { return functions().byName[name] != nil }

// IsOperator reports whether a function's name is a symbol.
func IsOperator(name string) bool { return name[0] < 'a' || name[0] > 'z' }

// TraitsOf returns the traits that some overload of a function has.
func TraitsOf(name string) Traits {
	if d := functions().byName[name]; d != nil {
		return d.traits
	}
	return plain
}

// ReadsConstants reports whether Resolve needs the values of a function's constant arguments.
func ReadsConstants(name string) bool { return TraitsOf(name)&readsConstants != 0 }

// A Binding is the implementation that a call or a cast resolves to.
type Binding struct {
	Name   string
	Params []types.Type // what the arguments must be cast to
	Result types.Type
	Traits Traits
	kernel kernel
	// refusal says why arguments that are of an overload's family still cannot be taken.
	refusal error
}

// Resolve picks the overload that the arguments reach with the cheapest casts.
func Resolve(name string, args []coerce.Operand) (Binding, error) {
	d := functions().byName[name]
	if d == nil {
		return Binding{}, fmt.Errorf("unknown function %q", name)
	}
	if (name == "+" || name == "-" || name == "*" || name == "/") && len(args) == 2 && args[0].IsText() && args[1].IsText() {
		return Binding{}, d.mismatch(name, args) // Nothing says whether these are numbers or intervals.
	}
	var best Binding
	b := new(Binding)
	bestCost := -1
	for i := 0; i < len(d.overloads) && bestCost != 0; i++ {
		o := &d.overloads[i]
		*b = Binding{Name: d.name, Params: o.params, Result: o.result, Traits: d.traits, kernel: o.kernel}
		if cost, ok := o.bind(b, args); ok && (bestCost < 0 || cost < bestCost) {
			best, bestCost = *b, cost
		}
	}
	if bestCost < 0 {
		return best, d.mismatch(name, args)
	}
	best.adoptZone(args)
	return best, best.refusal
}

// Rebind returns the implementation of a call that Resolve accepted, once its arguments have been cast.
func Rebind(name string, args []coerce.Operand, result types.Type) (Binding, error) {
	b, err := Resolve(name, args)
	b.Result = result
	return b, err
}

func (o *overload) bind(b *Binding, args []coerce.Operand) (total int, ok bool) {
	if o.derive != nil {
		return 0, o.derive(b, args)
	}
	if extra := len(args) - len(o.params); o.variadic && extra > 0 {
		b.Params = slices.Concat(o.params, slices.Repeat(o.params[len(o.params)-1:], extra))
	}
	if len(args) != len(b.Params) {
		return 0, false
	}
	for i, arg := range args {
		cost, ok := coerce.Cost(arg, b.Params[i])
		if !ok {
			return 0, false
		}
		total += cost
	}
	return total, true
}

// adoptZone puts the signature's instants in the zone of the arguments.
func (b *Binding) adoptZone(args []coerce.Operand) {
	zoned := slices.IndexFunc(args, func(arg coerce.Operand) bool { return arg.Type.Zone != "" })
	if zoned < 0 {
		return
	}
	b.Params = slices.Clone(b.Params)
	for i := range b.Params {
		if b.Params[i].Zone != "" {
			b.Params[i].Zone = args[zoned].Type.Zone
		}
	}
	if b.Result.Zone != "" {
		b.Result.Zone = args[zoned].Type.Zone
	}
}

func (d *declaration) mismatch(name string, args []coerce.Operand) error {
	given := make([]string, len(args))
	for i, arg := range args {
		given[i] = arg.Type.String()
	}
	if IsOperator(name) {
		return fmt.Errorf("the operator %s does not apply to %s; a cast may be needed", name, strings.Join(given, " and "))
	}
	usage := fmt.Sprintf("%s(%s)", name, d.Params)
	if example := d.overloads[0]; len(example.params) > 0 && example.derive == nil {
		usage += ", with types such as " + strings.ReplaceAll(strings.Trim(fmt.Sprintf("%q", example.params), `["]`), `" "`, ", ")
	}
	return fmt.Errorf("%s does not take (%s); it is called as %s", name, strings.Join(given, ", "), usage)
}
