package aggregate

import "math"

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
