package join

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// pushExistence handles a batch when all that matters is whether each row has a match.
func (p *probe) pushExistence() error {
	found, err := p.matcher.exists(p.in)
	if err != nil {
		return err
	}
	// From here on, matchedLeft holds the rows for which the membership is true or NULL.
	p.matchedLeft = append(p.matchedLeft[:0], found...)
	for _, matcher := range p.unknowns {
		unknown, err := matcher.exists(p.in)
		if err != nil {
			return err
		}
		for i, word := range unknown {
			p.matchedLeft[i] |= word
		}
	}
	switch p.node.Kind {
	case plan.Mark:
		return p.emitMarks(found)
	case plan.LeftAnti, plan.NullAwareAnti:
		found = invert(p.matchedLeft)
	}
	if !p.startSubset(p.rows.Set(found, p.in.Len)) {
		return nil
	}
	return p.next.Push(&p.out)
}

func (p *probe) emitMarks(found vector.Bitmap) error {
	n, mark := p.in.Len, &p.mark
	mark.Reset(vector.KindInt8, n)
	mark.Range = vector.Between(0, 1)
	for row := range mark.Data {
		mark.Data[row] = byte(found[row>>6] >> (row & 63) & 1)
	}
	if p.matchedLeft.Count(n) > found.Count(n) {
		valid := mark.ResetValid()
		for i := range valid {
			valid[i] = found[i] | ^p.matchedLeft[i]
		}
	}
	p.startOutput(n, nil)
	p.out.Set(len(p.fromLeft), mark)
	return p.next.Push(&p.out)
}
