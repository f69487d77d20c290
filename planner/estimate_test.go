package planner_test

import (
	"strings"
	"testing"
)

func TestEstimatesAreNearTheTruth(t *testing.T) {
	const mostError = 1.5
	queries := map[string]string{
		"range":                        "SELECT id FROM sales WHERE day BETWEEN 18300 AND 18500",
		"pattern":                      "SELECT item FROM items WHERE name LIKE '%77%'",
		"correlated predicates":        "SELECT item FROM items WHERE brand = 12 AND maker = 1",
		"frequent value":               "SELECT id FROM sales WHERE buyer = 0",
		"NULLs":                        "SELECT id FROM sales WHERE coupon IS NULL",
		"foreign key":                  "SELECT id FROM sales JOIN items USING (item) WHERE maker = 2",
		"foreign key with NULLs":       "SELECT id FROM sales JOIN items ON coupon = items.item",
		"foreign key of two columns":   "SELECT id FROM sales JOIN offers USING (item, seller)",
		"one stretch of the calendar":  "SELECT id FROM sales JOIN days USING (day) WHERE year = 51",
		"all stretches of it":          "SELECT id FROM sales JOIN days USING (day) WHERE month = 3",
		"a bound carried to each side": "SELECT id FROM sales JOIN items USING (item) WHERE item < 500",
		"hot key on both sides":        "SELECT id FROM sales JOIN visits USING (buyer) WHERE id % 100 = 1",
		"star":                         "SELECT id FROM sales JOIN days USING (day) JOIN items USING (item) WHERE year = 52 AND maker < 2",
		"semi join":                    "SELECT id FROM sales WHERE item IN (SELECT item FROM items WHERE brand < 10)",
		"anti join":                    "SELECT id FROM sales ANTI JOIN (FROM items WHERE brand < 10) USING (item)",
		"outer join":                   "SELECT id, brand FROM sales LEFT JOIN (FROM items WHERE brand < 10) USING (item)",
		"groups":                       "SELECT seller, count(*) FROM sales GROUP BY seller",
		"groups of a filtered column":  "SELECT year, month FROM days WHERE year IN (3, 70) GROUP BY ALL",
		"groups after a join":          "SELECT sales.item FROM sales JOIN items USING (item) WHERE maker = 2 GROUP BY ALL",
		"union":                        "SELECT day FROM sales UNION SELECT day FROM days",
	}
	s := open(t, shop+"; SET runtime_filters = off")
	for _, state := range []string{"sampled", "computed"} {
		for name, query := range queries {
			if top := s.analyze(query); top.Estimated > top.Actual.Rows*mostError || top.Estimated < top.Actual.Rows/mostError {
				t.Errorf("%s, %s: estimated %v rows, got %v", name, state, top.Estimated, top.Actual.Rows)
			}
		}
		s.exec(computeShopStats)
	}
}

func TestEstimatesFollowInserts(t *testing.T) {
	s := open(t, "CREATE TABLE t AS SELECT range AS k FROM range(10); COMPUTE STATS t; INSERT INTO t SELECT range + 10 FROM range(99990)")
	if top := s.analyze("SELECT k FROM t WHERE k >= 50000 GROUP BY k"); top.Estimated < 45_000 || top.Estimated > 55_000 {
		t.Errorf("estimated %v rows, got %v", top.Estimated, top.Actual.Rows)
	}
}

func TestFiltersReachTheLargeScans(t *testing.T) {
	queries := map[string]string{
		"star":      "SELECT sum(id) FROM days, items, sales WHERE sales.day = days.day AND sales.item = items.item AND brand = 1",
		"aggregate": "SELECT n FROM (SELECT item, count(*) AS n FROM sales GROUP BY item) JOIN items USING (item) WHERE brand = 1",
		"union":     "SELECT id FROM (FROM sales UNION ALL FROM sales) JOIN items USING (item) WHERE brand = 1",
		"window": `SELECT n FROM (SELECT item, rank() OVER (PARTITION BY item ORDER BY id) AS n FROM sales)
			JOIN items USING (item) WHERE brand = 1`,
		"scalar subquery": `SELECT id FROM sales JOIN items USING (item)
			WHERE brand = 1 AND id > (SELECT avg(id) FROM sales other WHERE other.item = items.item)`,
		"equal columns": `SELECT item FROM items WHERE brand = 1 AND item IN
			(SELECT STRAIGHT_JOIN b.item FROM offers a JOIN items b ON a.item = b.item JOIN sales c ON a.item = c.item)`,
		"exists":     "SELECT item FROM items WHERE brand = 1 AND EXISTS (FROM sales WHERE sales.item = items.item)",
		"not exists": "SELECT item FROM items WHERE brand = 1 AND NOT EXISTS (FROM sales WHERE sales.item = items.item)",
		"not in":     "SELECT item FROM items WHERE brand = 1 AND item NOT IN (SELECT item FROM sales)",
		"outer join": "SELECT items.item, id FROM items LEFT JOIN sales USING (item) WHERE brand = 1",
	}
	s := open(t, shop)
	for name, query := range queries {
		for _, o := range s.analyze(query).all() {
			if o.Actual.Rows > 40_000 {
				t.Errorf("%s: %s [%s] yields %v rows in\n%s", name, o.Operator, o.Label, o.Actual.Rows, s.text("EXPLAIN "+query))
			}
		}
	}
}

func TestExtremeValuesGiveUsableEstimates(t *testing.T) {
	s := open(t, `
		CREATE TABLE t (i BIGINT, u UBIGINT, d DECIMAL(38, 0), f DOUBLE, g DOUBLE, s STRING, n INTEGER, v INTERVAL);
		INSERT INTO t VALUES
			(-9223372036854775808, 0, -99999999999999999999999999999999999999, '-inf', 0, '', NULL, INTERVAL 1 MONTH),
			(9223372036854775807, 18446744073709551615, 99999999999999999999999999999999999999, 'nan', 1.7e308, 'ÿÿÿÿÿÿÿÿ', NULL, INTERVAL 30 DAY);
		INSERT INTO t SELECT t.* FROM t, range(1000);
		CREATE TABLE empty AS FROM t LIMIT 0`)
	queries := []string{"SELECT s FROM t GROUP BY s HAVING sum(g) > 'inf'::DOUBLE", "FROM range(9223372036854775807) a, range(9223372036854775807) b, t"}
	for _, column := range []string{"i", "u", "d", "f", "g", "s", "n", "v"} {
		for _, query := range []string{
			"FROM t a JOIN t b USING (@) JOIN empty c ON a.@ < c.@", "FROM t a LEFT JOIN empty b USING (@) WHERE b.@ IS NULL OR a.@ >= b.@",
			"SELECT @ FROM (FROM t UNION ALL FROM empty) WHERE @ > (SELECT min(@) FROM t) GROUP BY @",
		} {
			queries = append(queries, strings.ReplaceAll(query, "@", column))
		}
	}
	for range 2 {
		for _, query := range queries {
			// JSON has no way to spell an estimate that is infinite or not a number.
			if text := s.text("EXPLAIN (FORMAT JSON) " + query); strings.Contains(text, `"estimated_rows": -`) {
				t.Errorf("%s has a negative estimate:\n%s", query, text)
			}
		}
		s.exec("COMPUTE STATS t; COMPUTE STATS empty")
	}
}
