package pipeline

import "sync"

// queuedPerWorker bounds how far workers may run ahead of the morsel whose turn it is.
const queuedPerWorker = 32

// order tracks whose turn it is among morsels that run at once.
// Its zero value serves a job with one worker, where it always is the running morsel's.
type order struct {
	mu       sync.Mutex
	turn     int // every morsel before it has ended, and its actions have run
	ahead    map[int]*laterMorsel
	queued   int
	maxQueue int
	advanced chan struct{} // if not nil, closed when turn next moves
}

type laterMorsel struct {
	actions []func(*Worker) error
	ended   bool
}

func (o *order) init(workers int) {
	o.ahead, o.maxQueue = map[int]*laterMorsel{}, queuedPerWorker*workers
}

// InOrder runs action after the actions of all earlier morsels and the earlier
// ones of this morsel, and never at the same time as another. It may return
// before then, leaving the action to another worker, which is passed to it.
func (w *Worker) InOrder(action func(*Worker) error) error {
	if o := &w.job.order; o.ahead != nil && o.enqueue(w.task, action) {
		return nil
	}
	if err := w.AwaitTurn(); err != nil {
		return err
	}
	return action(w)
}

// AwaitTurn returns once all earlier morsels have ended. From then until its
// morsel ends, the worker is the only one past this call.
func (w *Worker) AwaitTurn() error {
	o := &w.job.order
	if o.ahead == nil {
		return nil
	}
	for {
		o.mu.Lock()
		if o.turn == w.task {
			actions := o.takeActions(w.task)
			o.mu.Unlock()
			return w.runAll(actions)
		}
		if o.advanced == nil {
			o.advanced = make(chan struct{})
		}
		advanced := o.advanced
		o.mu.Unlock()
		err := w.Wait(func(stop <-chan struct{}) {
			select {
			case <-advanced:
			case <-stop:
			}
		})
		if err != nil {
			return err
		}
	}
}

// enqueue keeps an action for later, unless it is the morsel's turn or the queue is full.
func (o *order) enqueue(task int, action func(*Worker) error) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.turn == task || o.queued >= o.maxQueue {
		return false
	}
	morsel := o.morsel(task)
	morsel.actions = append(morsel.actions, action)
	o.queued++
	return true
}

// finish ends the worker's morsel. If the turn was that morsel's, it runs what
// the morsel and the ended ones after it left queued, and passes the turn on.
func (o *order) finish(w *Worker) error {
	if o.ahead == nil {
		return nil
	}
	o.mu.Lock()
	if o.turn != w.task {
		o.morsel(w.task).ended = true
		o.mu.Unlock()
		return nil
	}
	for {
		if actions := o.takeActions(o.turn); actions != nil {
			o.mu.Unlock()
			if err := w.runAll(actions); err != nil {
				return err
			}
			o.mu.Lock()
		}
		o.turn++
		if next := o.ahead[o.turn]; next == nil || !next.ended {
			break
		}
	}
	if o.advanced != nil {
		close(o.advanced)
		o.advanced = nil
	}
	o.mu.Unlock()
	return nil
}

func (o *order) morsel(task int) *laterMorsel {
	if o.ahead[task] == nil {
		o.ahead[task] = &laterMorsel{}
	}
	return o.ahead[task]
}

func (o *order) takeActions(task int) []func(*Worker) error {
	morsel := o.ahead[task]
	if morsel == nil {
		return nil
	}
	delete(o.ahead, task)
	o.queued -= len(morsel.actions)
	return morsel.actions
}

func (w *Worker) runAll(actions []func(*Worker) error) error {
	for _, action := range actions {
		if err := action(w); err != nil {
			return err
		}
	}
	return nil
}
