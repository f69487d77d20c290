package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	_ "github.com/oribi-db/oribi/driver"
	"github.com/oribi-db/oribi/operators/exchange"
)

// costTolerance is how far the bytes moved may be from the model, and the chosen strategy's cost from the other's.
const costTolerance = 0.2

// exchangesCommand checks the model by which the planner picks broadcast or partitioned:
// it runs a join both ways for several sizes and node counts, and counts the bytes that move.
type exchangesCommand struct {
	Scale float64 `default:"1" help:"Scale factor of the data."`
	Nodes []int   `default:"2,3,8" help:"Values of num_nodes."`
	Left  []int   `default:"100000,1000000" help:"Rows of the probe side."`
	Right []int   `default:"1000,10000,30000,100000,300000" help:"Rows of the build side."`
}

// A profiledOperator is a node of EXPLAIN ANALYZE's JSON.
type profiledOperator struct {
	Operator, Label string
	Rows            float64 `json:"estimated_rows"`
	RowSize         float64 `json:"row_size"`
	Inputs          []profiledOperator
	Actual          struct {
		Counters []struct {
			Name  string
			Value float64
		}
	}
}

// traffic is what one run of the join moved, in bytes.
type traffic struct {
	broadcast            bool
	model, logical, wire float64
	built                float64 // what the hash tables of all nodes were given
}

func (t traffic) cost() float64 { return t.logical + t.built }

func (t traffic) deviation() float64 { return math.Abs(t.logical/t.model - 1) }

func (t traffic) String() string {
	return fmt.Sprintf("%.0f | %.0f | %.0f | %.0f", t.model/1e3, t.logical/1e3, t.wire/1e3, t.cost()/1e3)
}

// sweep adds up the results.
type sweep struct {
	conn              *sql.Conn
	worstDeviation    float64
	clearCases, wrong int
}

func (c *exchangesCommand) Run(ctx context.Context) (err error) {
	db, err := sql.Open("oribi", "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	s := &sweep{}
	if s.conn, err = db.Conn(ctx); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.conn.Close()) }()
	fmt.Println("| Left rows | Right rows | Nodes | Broadcast: model, kB | logical | wire | cost | Partitioned: model, kB | logical | wire | cost | Chosen |")
	fmt.Println("|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|---|")
	for _, left := range c.Left {
		for _, right := range c.Right {
			if err := s.run(ctx, int(float64(left)*c.Scale), max(1, int(float64(right)*c.Scale)), c.Nodes); err != nil {
				return err
			}
		}
	}
	fmt.Printf("\nLogical bytes are within %.1f%% of the model. Where the measured costs differ by over %.0f%%, the planner chose the cheaper in %d of %d cases.\n",
		100*s.worstDeviation, 100*costTolerance, s.clearCases-s.wrong, s.clearCases)
	if s.worstDeviation > costTolerance || s.wrong > 0 {
		return errors.New("the cost model is off")
	}
	return nil
}

func (s *sweep) run(ctx context.Context, left, right int, nodeCounts []int) error {
	_, err := s.conn.ExecContext(ctx, fmt.Sprintf(`SET runtime_filters = 'off'; SET join_order = written;
		CREATE OR REPLACE TABLE l AS SELECT range * 7919 %% %d AS k, range::DOUBLE AS amount FROM range(%d);
		CREATE OR REPLACE TABLE r AS SELECT range AS k, repeat('x', (range %% 21)::INTEGER) AS name FROM range(%[1]d);
		COMPUTE STATS l; COMPUTE STATS r`, right, left))
	if err != nil {
		return err
	}
	for _, nodes := range nodeCounts {
		var runs [3]traffic
		for i, hint := range [...]string{"[broadcast]", "[shuffle]", ""} {
			if runs[i], err = s.measure(ctx, hint, nodes); err != nil {
				return err
			}
		}
		chosen, other, name := runs[0], runs[1], "broadcast"
		if !runs[2].broadcast {
			chosen, other, name = other, chosen, "partitioned"
		}
		s.worstDeviation = max(s.worstDeviation, chosen.deviation(), other.deviation())
		if ratio := chosen.cost() / other.cost(); max(ratio, 1/ratio) > 1+costTolerance {
			if s.clearCases++; ratio > 1 {
				s.wrong++
			}
		}
		fmt.Printf("| %d | %d | %d | %v | %v | %s |\n", left, right, nodes, runs[0], runs[1], name)
	}
	return nil
}

func (s *sweep) measure(ctx context.Context, hint string, nodes int) (t traffic, err error) {
	join, err := s.profileJoin(ctx, fmt.Sprintf(`SET num_nodes = %d; EXPLAIN (ANALYZE, FORMAT JSON)
		SELECT max(l.amount + length(r.name)) FROM l JOIN %s r ON l.k = r.k`, nodes, hint))
	if err != nil {
		return t, err
	}
	left, right := join.Inputs[0], join.Inputs[1]
	t.model = left.Rows*left.RowSize + right.Rows*right.RowSize
	if t.broadcast = strings.Contains(join.Label, "BROADCAST"); t.broadcast {
		t.model = right.Rows * right.RowSize * float64(nodes)
	}
	t.built = right.counter(exchange.LogicalBytes)
	t.logical, t.wire = left.counter(exchange.LogicalBytes)+t.built, left.counter(exchange.WireBytes)+right.counter(exchange.WireBytes)
	return t, nil
}

func (s *sweep) profileJoin(ctx context.Context, script string) (join profiledOperator, err error) {
	rows, err := s.conn.QueryContext(ctx, script)
	if err != nil {
		return join, err
	}
	defer rows.Close()
	var text []byte
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			return join, err
		}
		text = append(text, line...)
	}
	var document struct{ Plan profiledOperator }
	if err := errors.Join(rows.Err(), json.Unmarshal(text, &document)); err != nil {
		return join, err
	}
	for join = document.Plan; len(join.Inputs) == 1; {
		join = join.Inputs[0]
	}
	if len(join.Inputs) == 0 {
		return join, errors.New("the plan has no join")
	}
	return join, nil
}

func (o profiledOperator) counter(name string) float64 {
	for _, counter := range o.Actual.Counters {
		if counter.Name == name {
			return counter.Value
		}
	}
	return 0
}
