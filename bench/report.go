package main

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"
)

const meanLabel, loadingLabel = "**Geometric mean**", "Loading, not in the mean"

// A report prints a Markdown table, each row as soon as it is known.
type report struct {
	out      io.Writer
	engines  int
	groups   []string
	times    map[string][][]time.Duration // By group, query and engine.
	loading  []time.Duration
	outcomes []outcome
}

func newReport(out io.Writer, b *benchmark) *report {
	clock := "wall"
	if b.CPUTime {
		clock = "CPU"
	}
	fmt.Fprintf(out, "Scale %g, %s tables, %d threads, median %s time of %d runs. %s\n\n",
		b.Scale, b.Tables, b.Threads, clock, b.Runs, strings.Join(b.Set, " "))
	columns := map[string][]string{
		"both":   {"Oribi ms", "DuckDB ms", "Ratio"},
		"oribi":  {"Oribi ms"},
		"duckdb": {"DuckDB ms"},
	}[b.Engine]
	r := &report{out: out, engines: min(len(columns), 2), times: map[string][][]time.Duration{}}
	r.loading = make([]time.Duration, r.engines)
	r.printRow("Query", columns, "Answer")
	fmt.Fprintf(out, "|---|%s---|\n", strings.Repeat("--:|", len(columns)))
	return r
}

func (r *report) addLoading(times []time.Duration) {
	for i, duration := range times {
		r.loading[i] += duration
	}
}

func (r *report) add(group string, o outcome) {
	r.outcomes = append(r.outcomes, o)
	if o.err != nil {
		o.verdict = "FAILED"
	}
	r.printRow(o.name, r.timeCells(o.times), o.verdict)
	if len(o.times) == 0 {
		return
	}
	if r.times[group] == nil {
		r.groups = append(r.groups, group)
	}
	r.times[group] = append(r.times[group], o.times)
}

// finish prints the means, plans and failures, and fails if any query did.
func (r *report) finish() error {
	r.printMeans()
	fmt.Fprintln(r.out)
	failures := 0
	for _, o := range r.outcomes {
		if o.plan != nil {
			fmt.Fprintf(r.out, "Plan of %s:\n\n", o.name)
			for _, line := range o.plan {
				fmt.Fprintln(r.out, "    "+line.String())
			}
			fmt.Fprintln(r.out)
		}
		if o.err != nil {
			fmt.Fprintf(r.out, "- %s: %v\n", o.name, o.err)
			failures++
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d queries failed", failures, len(r.outcomes))
	}
	return nil
}

func (r *report) printMeans() {
	if len(r.groups) == 0 {
		return
	}
	means := make([][]time.Duration, len(r.groups))
	for i, group := range r.groups {
		means[i] = geometricMeans(r.times[group])
		if len(r.groups) > 1 {
			r.printRow("**"+group+"**", r.timeCells(means[i]), "")
		}
	}
	r.printRow(meanLabel, r.timeCells(geometricMeans(means)), "")
	r.printRow(loadingLabel, r.timeCells(r.loading), "")
}

// geometricMeans returns the mean of each column.
func geometricMeans(rows [][]time.Duration) []time.Duration {
	means := make([]time.Duration, len(rows[0]))
	for column := range means {
		sum := 0.0
		for _, row := range rows {
			sum += math.Log(float64(row[column]))
		}
		means[column] = time.Duration(math.Exp(sum / float64(len(rows))))
	}
	return means
}

func (r *report) timeCells(times []time.Duration) []string {
	cells := make([]string, 2*r.engines-1)
	for i, duration := range times {
		cells[i] = fmt.Sprintf("%.1f", duration.Seconds()*1000)
	}
	if len(times) == 2 {
		cells[2] = fmt.Sprintf("%.2fx", times[1].Seconds()/times[0].Seconds())
	}
	return cells
}

func (r *report) printRow(name string, cells []string, verdict string) {
	fmt.Fprintf(r.out, "| %-24s |", name)
	for _, cell := range cells {
		fmt.Fprintf(r.out, " %9s |", cell)
	}
	fmt.Fprintf(r.out, " %s |\n", verdict)
}
