package distribute

import (
	"cmp"
	"errors"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// tableOverhead is the memory that a hash table takes for each byte of its rows.
const tableOverhead = 1.1

// keysOf returns both sides of the keys that a join can be partitioned by.
func keysOf(join *plan.Join) (left, right []*expr.Expr) {
	for _, key := range join.Keys {
		if !expr.Volatile(key.Left) && !expr.Volatile(key.Right) {
			left, right = append(left, key.Left), append(right, key.Right)
		}
	}
	return left, right
}

func checkHint(join *plan.Join) error {
	if keys, _ := keysOf(join); join.Hint == plan.Partitioned && keys == nil {
		return errors.New("a join without an equality between its two sides cannot take the SHUFFLE hint: it has no keys to partition by")
	}
	return nil
}

// A joinPlacer places one join, whose inputs have been placed.
type joinPlacer struct {
	join                *plan.Join
	left, right         placed
	leftKeys, rightKeys []*expr.Expr
	// used lists the keys to partition by, and the flags say which inputs already are.
	used                  []int
	keepsLeft, keepsRight bool
}

func (d *distributor) placeJoin(join *plan.Join) placed {
	p := &joinPlacer{join: join, left: d.place(join.Left), right: d.place(join.Right)}
	p.leftKeys, p.rightKeys = keysOf(join)
	p.reusePartitioning()
	switch join.Strategy = d.chooseStrategy(p); join.Strategy {
	case plan.Broadcast:
		return p.broadcast()
	case plan.Partitioned:
		return p.partition(d.skews[join])
	}
	join.Left, join.Right = p.left.gathered().node, p.right.gathered().node
	return placed{node: join, onOne: true}
}

// reusePartitioning picks the keys so that as few bytes as possible have to move.
// An input that is split by some of its keys can stay, if the other follows it.
func (p *joinPlacer) reusePartitioning() {
	byLeft, byRight := p.left.keys.within(p.leftKeys), p.right.keys.within(p.rightKeys)
	switch {
	case byLeft != nil && (byRight == nil || p.left.bytes() >= p.right.bytes()):
		p.used = byLeft
	case byRight != nil:
		p.used = byRight
	default:
		for i := range p.leftKeys {
			p.used = append(p.used, i)
		}
	}
	p.keepsLeft, p.keepsRight = byLeft != nil && slices.Equal(byLeft, p.used), byRight != nil && slices.Equal(byRight, p.used)
}

// chooseStrategy records the join's costs, which are bytes on the network plus bytes in memory.
func (d *distributor) chooseStrategy(p *joinPlacer) plan.Strategy {
	copies, right := float64(d.query.Nodes), p.right.bytes()
	if p.left.onOne {
		copies = 1
	}
	// A node that has the whole right input cannot tell which of its rows no other node has matched.
	canBroadcast, canPartition := logical.FollowsLeft(p.join.Kind), p.used != nil
	costs := &p.join.Costs
	if canBroadcast {
		costs.Broadcast = plan.Cost{Possible: true, Network: right * copies, Memory: right * copies}
	}
	if canPartition {
		costs.Partitioned = plan.Cost{Possible: true, Memory: right}
		if !p.keepsLeft {
			costs.Partitioned.Network += p.left.bytes()
		}
		if !p.keepsRight {
			costs.Partitioned.Network += right
		}
	}
	fits := d.MemoryLimit <= 0 || copies == 1 || costs.Broadcast.Memory*tableOverhead <= float64(d.MemoryLimit)
	switch wanted := cmp.Or(p.join.Hint, d.Strategy); {
	case wanted == plan.Broadcast && canBroadcast, wanted == plan.Partitioned && canPartition:
		return wanted
	case p.left.onOne && p.right.onOne:
		return plan.Local
	case canBroadcast && fits && (!canPartition || costs.Broadcast.Total() <= costs.Partitioned.Total()):
		return plan.Broadcast
	case canPartition:
		return plan.Partitioned
	}
	return plan.Local
}

func (p *joinPlacer) broadcast() placed {
	p.join.Right = p.right.exchange(plan.ExchangeBroadcast)
	result := p.left.under(p.join, &p.join.Left)
	if p.join.Kind == plan.Inner {
		result.keys = result.keys.alsoAs(p.leftKeys, p.rightKeys)
	}
	return result
}

func (p *joinPlacer) partition(hot skew) placed {
	left, right := p.left, p.right
	if !p.keepsLeft {
		left = left.shuffled(pick(p.leftKeys, p.used))
	}
	if !p.keepsRight {
		right = right.shuffled(pick(p.rightKeys, p.used))
	}
	p.join.Left, p.join.Right = left.node, right.node
	result := placed{node: p.join}
	switch kind := p.join.Kind; {
	case hot != skew{} && !p.keepsLeft && !p.keepsRight:
		hot.left.applyTo(left.node.(*plan.Exchange))
		hot.right.applyTo(right.node.(*plan.Exchange))
	case kind == plan.Inner:
		for i := range left.keys {
			result.keys = append(result.keys, slices.Concat(left.keys[i], right.keys[i]))
		}
	case logical.FollowsLeft(kind):
		result.keys = left.keys
	case kind != plan.FullOuter: // whose NULLs, on either side, lie anywhere
		result.keys = right.keys
	}
	return result
}

func pick(exprs []*expr.Expr, positions []int) []*expr.Expr {
	picked := make([]*expr.Expr, len(positions))
	for i, position := range positions {
		picked[i] = exprs[position]
	}
	return picked
}
