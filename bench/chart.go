package main

import (
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
)

type chartCommand struct {
	Reports []string `arg:"" placeholder:"LABEL=FILE" help:"Saved outputs of the suites, each with its label."`
}

// A series is the ratios of one report.
type series struct {
	label   string
	queries []ratio
	mean    float64
}

type ratio struct {
	query string
	value float64
}

// ratioRow matches a report's row that has both engines' times.
var ratioRow = regexp.MustCompile(`(?m)^\| (.+?) *\|[ \d.]+\|[ \d.]+\| *([\d.]+)x \|`)

func (c *chartCommand) Run() error {
	var all []series
	for _, report := range c.Reports {
		label, path, _ := strings.Cut(report, "=")
		s, err := readSeries(label, path)
		if err != nil {
			return fmt.Errorf("%s: %w", report, err)
		}
		all = append(all, s)
	}
	drawChart(os.Stdout, all)
	return nil
}

func readSeries(label, path string) (series, error) {
	s := series{label: label}
	text, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	for _, row := range ratioRow.FindAllStringSubmatch(string(text), -1) {
		value, err := strconv.ParseFloat(row[2], 64)
		switch {
		case err != nil:
			return s, err
		case row[1] == meanLabel:
			s.mean = value
		case row[1] != loadingLabel && !strings.HasPrefix(row[1], "**"):
			s.queries = append(s.queries, ratio{row[1], value})
		}
	}
	if s.mean == 0 {
		return s, errors.New("the file has no ratio of geometric means")
	}
	return s, nil
}

// drawChart writes an SVG with a line for each series: a dot for each query and a bar at the mean, on a log scale.
func drawChart(out io.Writer, all []series) {
	const width, left, right, top, lineHeight = 860.0, 270.0, 70.0, 56.0, 34.0
	low, high := -1.0, 3.0 // powers of two
	for _, s := range all {
		for _, r := range s.queries {
			low, high = min(low, math.Floor(math.Log2(r.value))), max(high, math.Ceil(math.Log2(r.value)))
		}
	}
	x := func(value float64) float64 { return left + (math.Log2(value)-low)/(high-low)*(width-left-right) }
	bottom := top + lineHeight*float64(len(all))
	fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="10" y="24" font-size="15" font-weight="bold">DuckDB's time over Oribi's</text>
<text x="10" y="42" fill="#555">A dot is a query and a bar the geometric mean. Right of 1x, Oribi is faster.</text>
`, width, bottom+28)
	for power := low; power <= high; power++ {
		stroke, at := "#ddd", x(math.Exp2(power))
		if power == 0 {
			stroke = "#444"
		}
		fmt.Fprintf(out, `<path d="M%.1f %gV%g" stroke="%s"/><text x="%.1f" y="%g" text-anchor="middle">%gx</text>`+"\n",
			at, top, bottom, stroke, at, bottom+18, math.Exp2(power))
	}
	for i, s := range all {
		y := top + lineHeight*(float64(i)+0.5)
		fmt.Fprintf(out, `<text x="10" y="%g">%s</text><text x="%g" y="%g" text-anchor="end" font-weight="bold">%.2fx</text>`+"\n",
			y+4, html.EscapeString(s.label), width-10, y+4, s.mean)
		for _, r := range s.queries {
			fill := "#1f77b4"
			if r.value < 1 {
				fill = "#d95f02"
			}
			fmt.Fprintf(out, `<circle cx="%.1f" cy="%g" r="4" fill="%s" opacity=".45"><title>%s: %.2fx</title></circle>`+"\n",
				x(r.value), y, fill, html.EscapeString(r.query), r.value)
		}
		fmt.Fprintf(out, `<path d="M%.1f %gv24" stroke="black" stroke-width="3"/>`+"\n", x(s.mean), y-12)
	}
	fmt.Fprintln(out, "</svg>")
}
