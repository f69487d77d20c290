package aggregate

import (
	"errors"
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

var errDamagedState = errors.New("a partial aggregate is damaged")

// moments sums deviations from the group's first value. That keeps the sums
// small, so that little cancels out, and unlike a running mean it needs no division for each row.
type moments struct{ count, origin, sum, sumOfSquares float64 }

// add returns the value's deviation.
func (m *moments) add(value float64) float64 {
	if m.count == 0 {
		m.origin = value
	}
	deviation := value - m.origin
	m.count++
	m.sum += deviation
	m.sumOfSquares += deviation * deviation
	return deviation
}

// merge returns how far the other's origin lies from the merged one.
func (m *moments) merge(other moments) float64 {
	if other.count == 0 {
		return 0
	}
	if m.count == 0 {
		m.origin = other.origin
	}
	shift := other.origin - m.origin
	m.count += other.count
	m.sum += other.sum + other.count*shift
	m.sumOfSquares += other.sumOfSquares + shift*(2*other.sum+other.count*shift)
	return shift
}

func (m moments) mean() float64 { return m.origin + m.sum/m.count }

// squares returns the sum of squared deviations from the mean.
func (m moments) squares() float64 {
	if math.IsInf(m.sumOfSquares, 1) && !math.IsInf(m.sum, 0) {
		return m.sumOfSquares
	}
	return max(0, m.sumOfSquares-m.sum*m.sum/m.count)
}

func (m moments) variance() (float64, bool) { return m.squares() / m.count, true }

func (m moments) sampleVariance() (float64, bool) { return m.squares() / (m.count - 1), m.count > 1 }

type pairMoments struct {
	x, y          moments
	sumOfProducts float64
}

func (m *pairMoments) merge(other pairMoments) {
	shiftX, shiftY := m.x.merge(other.x), m.y.merge(other.y)
	m.sumOfProducts += other.sumOfProducts + shiftX*other.y.sum + shiftY*other.x.sum + other.x.count*shiftX*shiftY
}

// products returns the sum of products of deviations from the means.
func (m pairMoments) products() float64 { return m.sumOfProducts - m.x.sum*m.y.sum/m.x.count }

func (m pairMoments) correlation() float64 {
	return m.products() / m.x.count / (math.Sqrt(m.x.squares()/m.x.count) * math.Sqrt(m.y.squares()/m.x.count))
}

func (m pairMoments) slope() float64 { return m.products() / m.x.squares() }

func (m pairMoments) intercept() (float64, bool) {
	return m.y.mean() - m.slope()*m.x.mean(), m.x.squares() != 0
}

func (m pairMoments) determination() (float64, bool) {
	if m.y.squares() == 0 {
		return 1, m.x.squares() != 0
	}
	correlation := m.correlation()
	return correlation * correlation, m.x.squares() != 0
}

func (p *perGroup[T]) all() []T { return p.states }

func readStatistic[T any](result func(T) (float64, bool)) readFunc {
	return func(r *Reader, out *vector.Vector) error {
		states, results := r.accumulator().(interface{ all() []T }).all(), r.newFloats(out)
		for i, group := range r.groups {
			var defined bool
			if results[i], defined = result(states[group]); !defined {
				out.SetNull(i)
			}
		}
		return nil
	}
}

func (p *perGroup[T]) serialize(out []byte, group int32) []byte {
	return append(out, memory.Cast[byte](p.states[group:group+1])...)
}

// deserialize undoes perGroup.serialize.
func deserialize[T any](state []byte) (T, error) {
	var value [1]T
	if bytes := memory.Cast[byte](value[:]); copy(bytes, state) < max(len(bytes), len(state)) {
		return value[0], errDamagedState
	}
	return value[0], nil
}

type momentSums struct{ perGroup[moments] }

func (s *momentSums) update(in *rows) error {
	values := in.floats(0)
	if len(s.states) > 1 {
		for i, group := range in.groups() {
			s.states[group].add(values[i])
		}
		return nil
	}
	origin, sum, sumOfSquares := values[0], 0.0, 0.0
	for _, value := range values {
		deviation := value - origin
		sum, sumOfSquares = sum+deviation, sumOfSquares+deviation*deviation
	}
	s.states[0].merge(moments{count: float64(len(values)), origin: origin, sum: sum, sumOfSquares: sumOfSquares})
	return nil
}

func (s *momentSums) combine(into []int32, from accumulator, groups []int32) error {
	theirs := from.(*momentSums).states
	for i, group := range into {
		s.states[group].merge(theirs[groups[i]])
	}
	return nil
}

func (s *momentSums) absorb(group int32, state []byte) error {
	other, err := deserialize[moments](state)
	s.states[group].merge(other)
	return err
}

type pairMomentSums struct{ perGroup[pairMoments] }

func (s *pairMomentSums) update(in *rows) error {
	ys, xs := in.floats(0), in.floats(1)
	for i, group := range in.groups() {
		m := &s.states[group]
		m.sumOfProducts += m.x.add(xs[i]) * m.y.add(ys[i])
	}
	return nil
}

func (s *pairMomentSums) combine(into []int32, from accumulator, groups []int32) error {
	theirs := from.(*pairMomentSums).states
	for i, group := range into {
		s.states[group].merge(theirs[groups[i]])
	}
	return nil
}

func (s *pairMomentSums) absorb(group int32, state []byte) error {
	other, err := deserialize[pairMoments](state)
	s.states[group].merge(other)
	return err
}

// A product holds its value's bits XOR those of 1, so that it starts at 1.
type product uint64

func (p product) value() float64 { return math.Float64frombits(uint64(p) ^ math.Float64bits(1)) }

func (p *product) multiply(factor float64) {
	*p = product(math.Float64bits(p.value()*factor) ^ math.Float64bits(1))
}

type products struct{ perGroup[product] }

func (p *products) update(in *rows) error {
	values := in.floats(0)
	for i, group := range in.groups() {
		p.states[group].multiply(values[i])
	}
	return nil
}

func (p *products) combine(into []int32, from accumulator, groups []int32) error {
	theirs := from.(*products).states
	for i, group := range into {
		p.states[group].multiply(theirs[groups[i]].value())
	}
	return nil
}

var readProduct = readStatistic(func(p product) (float64, bool) { return p.value(), true })

// A summary is a pointer to a state of fixed size that takes in DOUBLEs.
type summary[T any] interface {
	*T
	addAll(states []T, groups []int32, values []float64)
	merge(other T)
}

type summaries[T any, P summary[T]] struct{ perGroup[T] }

func (s *summaries[T, P]) update(in *rows) error {
	P(nil).addAll(s.states, in.groups(), in.floats(0))
	return nil
}

func (s *summaries[T, P]) combine(into []int32, from accumulator, groups []int32) error {
	theirs := from.(*summaries[T, P]).states
	for i, group := range into {
		P(&s.states[group]).merge(theirs[groups[i]])
	}
	return nil
}

func (s *summaries[T, P]) absorb(group int32, state []byte) error {
	other, err := deserialize[T](state)
	P(&s.states[group]).merge(other)
	return err
}

// A shape carries moments on to the third and fourth powers.
type shape struct {
	moments
	sumOfCubes, sumOfFourths float64
}

func (*shape) addAll(states []shape, groups []int32, values []float64) {
	for i, group := range groups {
		s := &states[group]
		deviation := s.add(values[i])
		square := deviation * deviation
		s.sumOfCubes += square * deviation
		s.sumOfFourths += square * square
	}
}

func (s *shape) merge(other shape) {
	cubes, fourths := other.shifted(s.moments.merge(other.moments))
	s.sumOfCubes += cubes
	s.sumOfFourths += fourths
}

// shifted returns the sums of third and fourth powers, with shift added to each deviation.
func (s shape) shifted(shift float64) (cubes, fourths float64) {
	cubes = s.sumOfCubes + shift*(3*s.sumOfSquares+shift*(3*s.sum+shift*s.count))
	fourths = s.sumOfFourths + shift*(4*s.sumOfCubes+shift*(6*s.sumOfSquares+shift*(4*s.sum+shift*s.count)))
	return cubes, fourths
}

func (s shape) skewness() (float64, bool) {
	n, variance := s.count, s.squares()/s.count
	cubes, _ := s.shifted(-s.sum / n)
	return math.Sqrt(n*(n-1)) / (n - 2) * (cubes / n) / (variance * math.Sqrt(variance)), n > 2 && variance != 0
}

func (s shape) kurtosis() (float64, bool) {
	_, fourths := s.shifted(-s.sum / s.count)
	squares := s.squares()
	return s.count*fourths/(squares*squares) - 3, squares != 0
}

func (s shape) sampleKurtosis() (float64, bool) {
	n := s.count
	excess, defined := s.kurtosis()
	return (n - 1) * ((n+1)*excess + 6) / ((n - 2) * (n - 3)), defined && n > 3
}

type logarithms struct{ count, sum float64 }

func (*logarithms) addAll(states []logarithms, groups []int32, values []float64) {
	for i, group := range groups {
		states[group].merge(logarithms{1, math.Log(values[i])})
	}
}

func (l *logarithms) merge(other logarithms) {
	l.count, l.sum = l.count+other.count, l.sum+other.sum
}

func (l logarithms) geometricMean() (float64, bool) { return math.Exp(l.sum / l.count), true }
