package pipeline

// A Pool holds the tokens that stand for threads. Waiters get them in turn.
type Pool struct{ taken chan struct{} }

// NewPool returns a pool that lets the given number of workers compute at once.
func NewPool(threads int) *Pool { return &Pool{taken: make(chan struct{}, threads)} }

// acquire takes a token, and reports false if stop is closed first.
func (p *Pool) acquire(stop <-chan struct{}) bool {
	select {
	case p.taken <- struct{}{}:
		return true
	default:
	}
	select {
	case p.taken <- struct{}{}:
		return true
	case <-stop:
		return false
	}
}

func (p *Pool) release() { <-p.taken }
