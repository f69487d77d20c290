package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/oribi-db/oribi/operators/plan"
)

const (
	rootTitle           = "PLAN-ROOT SINK"
	missingStatsWarning = "WARNING: The following tables are missing relevant table and/or column statistics."
)

func sharedTitle(index int) string { return "SHARED SUBPLAN " + strconv.Itoa(index) }

func (d *document) text() []string {
	lines := []string{
		"Per-Host Resource Estimates: Memory=" + formatBytes(d.MemoryEstimate),
		fmt.Sprintf("Threads=%d Nodes=%d Kernels=%s", d.Threads, d.Nodes, d.Kernels),
	}
	if d.Elapsed > 0 {
		lines = append(lines, "Elapsed="+formatTime(d.Elapsed))
	}
	if len(d.MissingStats) > 0 {
		lines = append(lines, missingStatsWarning, list(d.MissingStats))
	}
	lines = d.Plan.appendText(append(lines, "", rootTitle, "|"), "", "")
	for i, shared := range d.Shared {
		lines = shared.appendText(append(lines, "", sharedTitle(i), "|"), "", "")
	}
	return each(lines, printable)
}

// appendText draws the first input straight below the operator, and the others, such as a build side, off to the right.
func (o *operator) appendText(lines []string, titleIndent, indent string) []string {
	lines = append(lines, titleIndent+o.title())
	stem := "|  "
	if len(o.Inputs) == 0 {
		stem = "   "
	}
	for _, detail := range o.details() {
		lines = append(lines, indent+stem+detail)
	}
	if len(o.Inputs) == 0 {
		return lines
	}
	for _, input := range slices.Backward(o.Inputs[1:]) {
		lines = input.appendText(append(lines, indent+"|"), indent+"|--", indent+"|  ")
	}
	return o.Inputs[0].appendText(append(lines, indent+"|"), indent, indent)
}

func (o *operator) title() string {
	title := fmt.Sprintf("%02d:%s", o.ID, o.Name)
	if o.Label != "" {
		title += " [" + o.Label + "]"
	}
	return title
}

func (o *operator) details() []string {
	lines := each(o.Properties, func(p property) string { return p.Name + ": " + list(p.Values) })
	if _, isExchange := o.node.(*plan.Exchange); !isExchange {
		lines = append(lines, "row-size="+formatBytes(o.RowSize)+" cardinality="+formatCount(o.Rows))
	}
	a := o.Actual
	if a == nil {
		return lines
	}
	lines = append(lines, fmt.Sprintf("actual: rows=%s (estimated %s) time=%s peak-memory=%s",
		formatCount(float64(a.Rows)), formatCount(o.Rows), formatTime(a.Time), formatBytes(float64(a.PeakMemory))))
	lines = append(lines, a.Notes...)
	if len(a.Counters) > 0 {
		lines = append(lines, list(each(a.Counters, func(c counter) string { return fmt.Sprint(c.Name, ": ", c.Value) })))
	}
	return lines
}

func formatBytes(size float64) string { return scaled(size, 1024, "B", "KB", "MB", "GB", "TB", "PB") }

func formatCount(count float64) string {
	if count < 0 {
		return "unavailable"
	}
	return scaled(count, 1000, "", "K", "M", "G", "T")
}

// scaled prints a whole number of the first unit, or two decimals of the largest one that fits.
func scaled(amount, step float64, units ...string) string {
	if math.Round(amount) < step {
		return fmt.Sprintf("%.0f%s", math.Round(amount), units[0])
	}
	unit := 1
	for amount /= step; amount >= step && unit < len(units)-1; unit++ {
		amount /= step
	}
	return fmt.Sprintf("%.2f%s", amount, units[unit])
}

func formatTime(t time.Duration) string {
	if t >= time.Second {
		return fmt.Sprintf("%.2fs", t.Seconds())
	}
	return fmt.Sprintf("%.3fms", float64(t)/float64(time.Millisecond))
}

// printable spells out the characters that would break a line or steer a terminal.
func printable(line string) string {
	var out strings.Builder
	for _, r := range line {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToGraphic(r), "'"))
		}
	}
	return out.String()
}
