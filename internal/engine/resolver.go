package engine

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/oribi-db/oribi/internal/catalog"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// lookup returns what a name stands for, or nil. The first call takes the snapshot.
func (st *statement) lookup(name string) *catalog.Entry {
	if st.snapshot == nil {
		st.snapshot = st.db.catalog.Snapshot()
	}
	return st.snapshot.Lookup(name)
}

func (st *statement) table(name sql.Ident) (*catalog.Entry, error) {
	entry := st.lookup(name.Name)
	return entry, st.checkKind(name, entry, false)
}

func plannerTable(entry *catalog.Entry) logical.Table {
	return logical.Table{Name: entry.Name, Data: entry.Data, PrimaryKey: entry.PrimaryKey, Stats: entry.Stats, Stored: true}
}

// A resolver gives the binder what FROM can name. It implements bind.Catalog.
type resolver struct{ *statement }

func (r resolver) Relation(name string) (bind.Relation, bool) {
	switch entry := r.lookup(name); {
	case entry == nil:
		return bind.Relation{}, false
	case entry.View != nil:
		return bind.Relation{View: entry.View}, true
	default:
		return bind.Relation{Table: plannerTable(entry)}, true
	}
}

func (r resolver) Names() []string { return r.db.catalog.Names() }

func (r resolver) File(path string) (logical.Table, error) {
	return r.openFiles(formatOf(path).open, []string{path}, nil)
}

var tableFunctions = map[string]func(*statement, bind.FunctionCall) (logical.Table, error){
	"range":           series,
	"generate_series": series,
	"read_parquet":    readFunction(openParquet),
	"read_arrow":      readFunction(openArrow),
	"read_csv":        readFunction(openCSV),
	"read_json":       readFunction(openJSON),
}

func (resolver) FunctionNames() []string { return slices.Sorted(maps.Keys(tableFunctions)) }

func (r resolver) Function(call bind.FunctionCall) (logical.Table, error) {
	return tableFunctions[call.Name](r.statement, call)
}

// series is range, which stops before its end, and generate_series, which includes it.
func series(_ *statement, call bind.FunctionCall) (logical.Table, error) {
	if err := (options{}).apply(call.Name, call.Options); err != nil {
		return logical.Table{}, err
	}
	usage := fmt.Errorf("%[1]s takes integers: %[1]s(stop), %[1]s(start, stop) or %[1]s(start, stop, step)", call.Name)
	if len(call.Arguments) < 1 || len(call.Arguments) > 3 {
		return logical.Table{}, usage
	}
	bounds, hasNull := []int64{0, 0, 1}, false
	for i, argument := range call.Arguments {
		value := argument.Value
		if value == nil || !value.Value.Int.IsInt64() || !value.Type.IsInteger() && !value.IsNullConst() {
			return logical.Table{}, usage
		}
		if len(call.Arguments) == 1 {
			i = 1
		}
		bounds[i], hasNull = int64(value.Value.Int.Lo), hasNull || value.Value.Null
	}
	start, stop, step := bounds[0], bounds[1], bounds[2]
	switch {
	case hasNull:
		start, stop, step = 0, 0, 1
	case call.Name == "range":
	case step > 0 && stop < math.MaxInt64:
		stop++
	case step < 0 && stop > math.MinInt64:
		stop--
	case step != 0:
		return logical.Table{}, fmt.Errorf("generate_series cannot stop at %d, the limit of BIGINT", stop)
	}
	data, err := table.NewRange(call.Name, start, stop, step)
	return logical.Table{Name: call.Name, Data: data, PrimaryKey: []int{0}}, err
}

func isText(value *expr.Expr) bool {
	return value != nil && value.Type == types.String && !value.Value.Null
}
