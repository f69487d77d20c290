package planner_test

import (
	"strings"
	"testing"
)

// movements lists a plan's joins and exchanges from the top down, without the column names in brackets.
func (s session) movements(query string) string {
	var found []string
	for _, o := range s.analyze(query).all() {
		switch label, _, _ := strings.Cut(o.Label, "("); {
		case o.Operator == "MERGING-EXCHANGE":
			found = append(found, "merge")
		case o.Operator == "EXCHANGE":
			found = append(found, strings.ToLower(label))
		case strings.HasSuffix(o.Operator, "JOIN"):
			found = append(found, "JOIN")
		}
	}
	return strings.Join(found, " ")
}

func TestDistribution(t *testing.T) {
	s := open(t, shop+";"+computeShopStats+"; SET num_nodes = 4; SET join_order = written")
	for query, want := range map[string]string{
		"SELECT id FROM sales JOIN items USING (item)":                              "unpartitioned JOIN broadcast",
		"SELECT id FROM sales JOIN [shuffle] items USING (item)":                    "unpartitioned JOIN hash hash",
		"SELECT a.day FROM sales a JOIN sales b USING (id)":                         "unpartitioned JOIN hash hash",
		"SELECT a.day FROM sales a JOIN [broadcast] sales b USING (id)":             "unpartitioned JOIN broadcast",
		"SELECT id FROM sales FULL JOIN items USING (item)":                         "unpartitioned JOIN hash hash",
		"SELECT year FROM days FULL JOIN visits ON day < buyer - 1000":              "JOIN unpartitioned unpartitioned",
		"SELECT day FROM days WHERE day NOT IN (SELECT id + 1 FROM sales)":          "unpartitioned JOIN broadcast",
		"SELECT a.day FROM sales a JOIN sales b USING (id) JOIN sales c USING (id)": "unpartitioned JOIN JOIN hash hash hash",
		"SELECT b.id, sum(a.day) FROM sales a JOIN sales b USING (id) GROUP BY 1":   "unpartitioned JOIN hash hash",
		"SELECT item, sum(id) FROM sales GROUP BY item ORDER BY 2 LIMIT 3":          "merge hash",
		"SELECT count(DISTINCT item) FROM sales":                                    "unpartitioned hash",
		"SELECT median(item) FROM sales":                                            "unpartitioned",
		"SELECT rank() OVER (PARTITION BY brand ORDER BY name) FROM items":          "unpartitioned hash",
		"SELECT sum(x) FROM (SELECT item AS x FROM items UNION ALL SELECT 1)":       "unpartitioned random",
		"SELECT 1": "",
	} {
		if got := s.movements(query); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", query, got, want)
		}
	}
}

func TestBroadcastCostsAndLimits(t *testing.T) {
	s := open(t, `CREATE TABLE l AS SELECT range AS k FROM range(1048576); CREATE TABLE r AS SELECT range AS k FROM range(131072);
		SET num_nodes = 4; SET join_order = written`)
	const query = "EXPLAIN VERBOSE SELECT count(*) FROM l JOIN r USING (k)"
	expectParts(t, s.text(query), "INNER JOIN, BROADCAST",
		`broadcast cost: 8.00MB \(network 4.00MB \+ memory 4.00MB\)`, `partitioned cost: 10.00MB \(network 9.00MB \+ memory 1.00MB\)`)
	s.exec("SET memory_limit = '4MB'")
	expectParts(t, s.text(query), "INNER JOIN, PARTITIONED")
	for _, nodes := range []string{"1", "4"} {
		_, err := s.conn.ExecContext(t.Context(), "SET num_nodes = "+nodes+"; SELECT * FROM l JOIN [shuffle] r ON l.k < r.k")
		if err == nil || !strings.Contains(err.Error(), "SHUFFLE") {
			t.Errorf("%s nodes: got %v for a hint that cannot be obeyed", nodes, err)
		}
	}
}

// A third of the sales have one buyer, and a quarter have no coupon.
func TestHotKeysAreSpread(t *testing.T) {
	s := open(t, shop+"; SET join_order = written; SET join_strategy = partitioned")
	for from, want := range map[string]string{
		"sales JOIN days ON buyer = days.day":         "spread over all nodes: sales.buyer IS NOT DISTINCT FROM 0",
		"sales LEFT JOIN days ON buyer = days.day":    "copied to all nodes: days.day IS NOT DISTINCT FROM 0",
		"days RIGHT JOIN sales ON buyer = days.day":   "copied to all nodes: days.day IS NOT DISTINCT FROM 0",
		"sales FULL JOIN days ON coupon = days.day":   "spread over all nodes: sales.coupon IS NULL",
		"sales FULL JOIN days ON buyer = days.day":    "FULL OUTER JOIN, PARTITIONED",
		"sales JOIN days ON coupon <=> days.day + 50": "sales.coupon IS NOT DISTINCT FROM NULL",
	} {
		query := "SELECT count(*) || ' ' || sum(id) || ' ' || sum(days.day) FROM " + from
		alone := s.text("SET num_nodes = 1; " + query)
		if got := s.text("SET num_nodes = 8; " + query); got != alone {
			t.Errorf("%s: got %s on 8 nodes and %s on one", from, got, alone)
		}
		expectParts(t, s.text("EXPLAIN "+query), want)
	}
}

func TestFiltersAreMergedAcrossNodes(t *testing.T) {
	s := open(t, shop+"; SET join_order = written; SET num_nodes = 3")
	for _, keys := range []string{"id = day", "id::DOUBLE = day::DOUBLE"} {
		for _, hint := range []string{"[shuffle]", "[broadcast]"} {
			// The group puts an exchange between the scan and the join, whichever strategy that has.
			all := s.analyze("SELECT count(*) FROM (SELECT DISTINCT id FROM sales) JOIN " + hint + " days ON " + keys + " WHERE month = 1").all()
			for _, o := range all {
				if o.Label == "sales" && (o.Actual.Rows < 3100 || o.Actual.Rows > 5000) {
					t.Errorf("%s %s: the scan passed %v rows, of which 3100 match", hint, keys, o.Actual.Rows)
				}
			}
		}
	}
}
