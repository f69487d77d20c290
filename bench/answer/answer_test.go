package answer

import "testing"

func TestValuesAgree(t *testing.T) {
	for _, c := range []struct {
		a, b Value
		want bool
	}{
		{Value{Exact, "10.50"}, Value{Exact, "10.5"}, true},
		{Value{Exact, "100"}, Value{Exact, "1"}, false},
		{Value{Exact, "9007199254740993"}, Value{Exact, "9007199254740992"}, false},
		{Value{Float, "0.30000000000000004"}, Value{Exact, "0.3"}, true},
		{Value{Float, "0.3001"}, Value{Float, "0.3"}, false},
		{Value{Float, "NaN"}, Value{Float, "NaN"}, true},
		{Value{Float, "+Inf"}, Value{Float, "1e308"}, false},
		{Value{Float, "+Inf"}, Value{Float, "-Inf"}, false},
		{Value{Null, "NULL"}, Value{Text, "NULL"}, false},
	} {
		if err := CompareInOrder([]Row{{c.a}}, []Row{{c.b}}); (err == nil) != c.want {
			t.Errorf("%v against %v: got %v, want agreement to be %v", c.a, c.b, err, c.want)
		}
	}
}

func TestRowOrder(t *testing.T) {
	one, two := Row{{Exact, "1"}}, Row{{Exact, "2"}}
	if CompareInOrder([]Row{one, two}, []Row{two, one}) == nil {
		t.Error("CompareInOrder ignores the order")
	}
	if err := CompareAnyOrder([]Row{one, two}, []Row{two, one}); err != nil {
		t.Error(err)
	}
	if CompareAnyOrder([]Row{one, one, two}, []Row{one, two, two}) == nil {
		t.Error("CompareAnyOrder ignores how often a row stands")
	}
}
