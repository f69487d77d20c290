package explain

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/oribi-db/oribi/operators/plan"
)

// mermaid draws a flowchart in which rows flow upwards.
func (d *document) mermaid() []string {
	lines := []string{"flowchart BT", mermaidBox("root", rootTitle)}
	lines = append(d.appendMermaid(lines, d.Plan), mermaidArrow(d.Plan, "-->", "root"))
	for _, shared := range d.Shared {
		lines = d.appendMermaid(lines, shared)
	}
	return lines
}

func (d *document) appendMermaid(lines []string, o *operator) []string {
	lines = append(lines, mermaidBox(o.mermaidID(), append([]string{o.title()}, o.details()...)...))
	if _, ok := o.node.(*plan.SharedScan); ok {
		lines = append(lines, mermaidArrow(d.Shared[o.shared], "-.->", o.mermaidID()))
	}
	for i, input := range o.Inputs {
		arrow := "-->"
		if _, isJoin := o.node.(*plan.Join); isJoin {
			arrow = [...]string{"-->|probe|", "-->|build|"}[i]
		}
		lines = append(d.appendMermaid(lines, input), mermaidArrow(input, arrow, o.mermaidID()))
	}
	return lines
}

func (o *operator) mermaidID() string { return fmt.Sprintf("n%02d", o.ID) }

func mermaidArrow(from *operator, arrow, to string) string {
	return "  " + from.mermaidID() + " " + arrow + " " + to
}

func mermaidBox(id string, lines ...string) string {
	return "  " + id + `["` + strings.Join(each(lines, mermaidText), "<br/>") + `"]`
}

// mermaidText writes as an entity each character that Mermaid, Markdown or HTML could take for syntax.
func mermaidText(text string) string {
	var out strings.Builder
	for _, r := range printable(text) {
		if unicode.IsLetter(r) && r < unicode.MaxASCII || unicode.IsDigit(r) || strings.ContainsRune(" .,=-+/()", r) {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
