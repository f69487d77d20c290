package pipeline

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oribi-db/oribi/vector"
)

// The tests run under synctest, which fails them on a deadlock or a goroutine that is left behind.

var errTest = errors.New("test error")

func newInstance(ctx context.Context, pool *Pool, threads int) *Instance {
	return NewInstance(ctx, Config{Pool: pool, Threads: threads, BatchSize: 1, Nodes: 1})
}

// drive runs a pipeline whose source calls each for every morsel.
func drive(in *Instance, morsels int, each func(w *Worker, morsel int) error) error {
	source := Source{Morsels: morsels, Open: func(w *Worker, _ Consumer) (func(int) error, error) {
		return func(morsel int) error { return each(w, morsel) }, nil
	}}
	discard := func(*Worker) (Consumer, error) { return PushFunc(func(*vector.Batch) error { return nil }), nil }
	return in.Run(func() error { return in.Drive(source, discard) })
}

// unevenPause makes morsels end out of order.
func unevenPause(morsel int) { time.Sleep(time.Duration(morsel*7919%13) * time.Millisecond) }

func checkTokensReturned(t *testing.T, pool *Pool) {
	t.Helper()
	if held := len(pool.taken); held != 0 {
		t.Errorf("%d tokens are still held", held)
	}
}

func TestInOrder(t *testing.T) {
	const morsels = 60
	// The last count overflows the queue of actions, so workers have to wait for their turn.
	for _, actions := range []int{1, 3, 5 * queuedPerWorker} {
		for _, size := range []struct{ tokens, threads int }{{1, 1}, {1, 4}, {2, 3}, {8, 8}} {
			synctest.Test(t, func(t *testing.T) {
				pool := NewPool(size.tokens)
				var got []int
				err := drive(newInstance(t.Context(), pool, size.threads), morsels, func(w *Worker, morsel int) error {
					for i := range actions * (morsel % 2) {
						unevenPause(morsel + i)
						if err := w.InOrder(func(*Worker) error { got = append(got, morsel*actions+i); return nil }); err != nil {
							return err
						}
					}
					return nil
				})
				if err != nil || len(got) != morsels/2*actions || !slices.IsSorted(got) {
					t.Errorf("%+v, %d actions a morsel: error %v, ran %v", size, actions, err, got)
				}
				checkTokensReturned(t, pool)
			})
		}
	}
}

func TestPlacesFollowPipelinesAndMorsels(t *testing.T) {
	in := newInstance(t.Context(), NewPool(2), 2)
	places := make([]int64, 20)
	for _, part := range [][]int64{places[:15], places[15:]} {
		if err := drive(in, len(part), func(w *Worker, morsel int) error { part[morsel] = w.Place(); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.IsSorted(places) || len(slices.Compact(places)) != 20 {
		t.Errorf("places %v do not ascend", places)
	}
}

func TestFailuresStopEveryWorker(t *testing.T) {
	isTestError := func(err error) bool { return errors.Is(err, errTest) }
	failures := map[string]struct {
		fail  func(w *Worker, cancel context.CancelCauseFunc) error
		check func(error) bool
	}{
		"error":  {func(*Worker, context.CancelCauseFunc) error { return errTest }, isTestError},
		"cancel": {func(_ *Worker, cancel context.CancelCauseFunc) error { cancel(errTest); return nil }, isTestError},
		"queued action": {func(w *Worker, _ context.CancelCauseFunc) error {
			return w.InOrder(func(*Worker) error { return errTest })
		}, isTestError},
		"panic": {func(*Worker, context.CancelCauseFunc) error { panic("on purpose") }, func(err error) bool {
			var fault *PanicError
			return errors.As(err, &fault) && strings.Contains(fault.Error(), "on purpose")
		}},
	}
	for name, failure := range failures {
		for _, threads := range []int{1, 4} {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancelCause(t.Context())
				defer cancel(nil)
				pool := NewPool(2)
				var started atomic.Int64
				err := drive(newInstance(ctx, pool, threads), 1000, func(w *Worker, morsel int) error {
					started.Add(1)
					unevenPause(morsel)
					if morsel == 10 {
						return failure.fail(w, cancel)
					}
					return w.AwaitTurn()
				})
				if !failure.check(err) || started.Load() > 20 {
					t.Errorf("%s on %d threads: error %v after %d morsels", name, threads, err, started.Load())
				}
				checkTokensReturned(t, pool)
			})
		}
	}
}

func TestQueriesShareTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tokens, queries, tasks = 3, 5, 40
		pool := NewPool(tokens)
		var running, done atomic.Int64
		var all sync.WaitGroup
		for range queries {
			all.Go(func() {
				in := newInstance(t.Context(), pool, 4)
				err := in.Run(func() error {
					return in.Parallel(tasks, func(_, task int) error {
						if now := running.Add(1); now > tokens {
							t.Errorf("%d workers compute at once", now)
						}
						unevenPause(task)
						runtime.Gosched()
						running.Add(-1)
						done.Add(1)
						return nil
					})
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		if done.Load() != queries*tasks {
			t.Errorf("%d tasks ran", done.Load())
		}
		checkTokensReturned(t, pool)
	})
}

func TestWaitHoldsNoThread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(1)
		ctx, cancel := context.WithCancelCause(t.Context())
		waiter := make(chan error)
		go func() {
			waiter <- drive(newInstance(ctx, pool, 3), 10, func(w *Worker, _ int) error {
				return w.Wait(func(stop <-chan struct{}) { <-stop })
			})
		}()
		synctest.Wait()
		if err := drive(newInstance(t.Context(), pool, 1), 10, func(*Worker, int) error { return nil }); err != nil {
			t.Error(err)
		}
		cancel(errTest)
		if err := <-waiter; !errors.Is(err, errTest) {
			t.Errorf("the waiting query ended with %v", err)
		}
		checkTokensReturned(t, pool)
	})
}

func TestChargeLeavesOutWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := newInstance(t.Context(), NewPool(2), 4)
		var outer, inner Stats
		in.First().Charge(&outer)
		err := drive(in, 10, func(w *Worker, _ int) error {
			time.Sleep(time.Second)
			defer w.Charge(w.Charge(&inner))
			time.Sleep(2 * time.Second)
			return w.Wait(func(<-chan struct{}) { time.Sleep(time.Hour) })
		})
		outerTime, innerTime := time.Duration(outer.Nanos.Load()), time.Duration(inner.Nanos.Load())
		if err != nil || outerTime != 10*time.Second || innerTime != 20*time.Second {
			t.Errorf("error %v, times %v and %v", err, outerTime, innerTime)
		}
	})
}
