package operators

import (
	"cmp"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// A recursion runs a recursive WITH query, with fresh operators for each round. It holds
// the rows of two rounds, and passes them on as it goes, so a limit above can end it.
type recursion struct {
	output bufferScan // all but its buffer
	node   *plan.Recursion
	outer  *builder

	seen    *seenRows // nil for UNION ALL
	lasting *builder  // of the step's shared subplans that are computed only once

	// The rows of small rounds are passed on together, as what keeps a batch pays for it however short it is.
	held          *rowstore.Buffer
	heldWriter    *rowstore.Writer
	heldMemory    *memory.Account
	heldRows      int
	passedOnSoFar int
}

// newRoundScan returns a reader of rows that are laid out as all.
func newRoundScan(env pipeline.Env, rows *rowstore.Buffer, all expr.Layout, needed expr.ColumnSet) *bufferScan {
	scan := &bufferScan{env: env, buffer: rows, stored: all}
	scan.columns, _ = all.Keep(needed)
	for _, column := range scan.columns {
		scan.fields = append(scan.fields, column.ID)
	}
	return scan
}

func (b *builder) newRecursion(env pipeline.Env, node *plan.Recursion, needed expr.ColumnSet) *recursion {
	return &recursion{output: *newRoundScan(env, nil, node.Output, needed), node: node, outer: b}
}

func (r *recursion) Columns() expr.Layout { return r.output.columns }

func (r *recursion) Run(into pipeline.Sink) error {
	env := r.output.env
	if r.node.Distinct {
		r.seen = newSeenRows(env.Memory, r.node.Output)
	}
	r.lasting, r.heldMemory = r.newBuilder(r.node.Step), env.Memory.NewPart()
	defer r.lasting.close()
	inUse, spare := env.Memory.NewPart(), env.Memory.NewPart()
	for next := r.newBuilder(r.node.First); ; inUse, spare = spare, inUse {
		latest, err := r.runRound(next, inUse)
		if spare.Close(); err != nil || latest.Len == 0 {
			// If the held rows fill a limit, the round that failed was never needed.
			return cmp.Or(r.passHeldOn(into), err)
		}
		if err := r.yield(latest, into); err != nil {
			return err
		}
		// Small rounds would otherwise never give their thread to another query.
		if err := env.First().Wait(func(<-chan struct{}) {}); err != nil {
			return err
		}
		next = r.newBuilder(r.node.Step)
		next.rounds, next.lasting = append(slices.Clip(next.rounds), latest), r.lasting
		r.lasting.rounds = next.rounds
	}
}

// newBuilder returns a builder of one of the recursion's plans. Their work counts as the recursion's own.
func (r *recursion) newBuilder(p *plan.Plan) *builder {
	b := &builder{plan: p, tables: r.outer.tables, options: r.outer.options, instance: r.outer.instance, rounds: r.outer.rounds}
	b.options.Profile = nil
	return b
}

// runRound returns the new rows of a builder's plan.
func (r *recursion) runRound(b *builder, account *memory.Account) (*rowstore.Buffer, error) {
	defer b.close()
	isFirstStep := b.lasting != nil && b.lasting.shared == nil
	stream, err := b.buildPlan()
	if err == nil && isFirstStep {
		err = b.lasting.buildShared()
		for _, result := range b.lasting.shared {
			result.readers++ // for the rounds to come
		}
	}
	if err == nil && r.seen != nil {
		stream, err = r.seen.drop(stream)
	}
	if err != nil {
		return nil, err
	}
	return pipeline.Env{Instance: b.instance, Memory: account}.Collect(stream)
}

// yield passes a round's rows on, or holds them. It holds fewer than it has passed on, so a limit is not kept waiting for long.
func (r *recursion) yield(rows *rowstore.Buffer, into pipeline.Sink) error {
	enough := min(r.passedOnSoFar, vector.DefaultBatchSize)
	if rows.Len >= enough {
		if err := r.passHeldOn(into); err != nil {
			return err
		}
		return r.passOn(rows, into)
	}
	if r.held == nil {
		r.held = rowstore.NewBuffer(r.heldMemory, len(r.node.Output))
		r.heldWriter = r.held.NewWriter()
	}
	columns := make([]*vector.Vector, len(r.node.Output))
	for _, chunk := range rows.Chunks {
		for i := range columns {
			columns[i] = &chunk.Columns[i]
		}
		if err := r.heldWriter.Append(chunk.Len, columns); err != nil {
			return err
		}
	}
	if r.heldRows += rows.Len; r.heldRows < enough {
		return nil
	}
	return r.passHeldOn(into)
}

func (r *recursion) passHeldOn(into pipeline.Sink) error {
	rows := r.held
	if rows == nil {
		return nil
	}
	r.held, r.heldRows = nil, 0
	defer r.heldMemory.Close()
	if err := rows.Seal(); err != nil {
		return err
	}
	return r.passOn(rows, into)
}

func (r *recursion) passOn(rows *rowstore.Buffer, into pipeline.Sink) error {
	r.output.buffer, r.passedOnSoFar = rows, r.passedOnSoFar+rows.Len
	return r.output.Run(into)
}
