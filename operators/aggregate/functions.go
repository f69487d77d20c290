package aggregate

import "math"

// A function declares one aggregate: how it is called, the state that it keeps
// for each group, and how that becomes a result.
type function struct {
	name, aliases string // aliases are separated by spaces
	parameters    string // optional ones in brackets
	doc           string
	bind          binder

	state stateKind
	read  readFunc
	// constant marks a function whose second argument is a constant, not a value of each row.
	constant bool
	// keepsNull lets rows through whose first argument is NULL. Any other NULL argument drops its row.
	keepsNull bool
	// counts marks a result that needs the number of rows, and not only whether there was one.
	counts bool
	// zeroIfEmpty makes the result of no rows zero instead of NULL.
	zeroIfEmpty bool
	// continuous marks a quantile that interpolates where the type allows it.
	continuous bool
	// weighted marks a function whose last argument says how many rows the others stand for.
	weighted bool
	// serialized marks a function whose argument holds states, as bytes.
	serialized bool
}

var functions = []*function{
	{name: "count", aliases: "count_star", parameters: "[x]", bind: bindCount, read: readCount, counts: true, zeroIfEmpty: true,
		doc: "The number of rows, or of those where `x` is not NULL."},
	{name: "count_if", aliases: "countif", parameters: "condition", bind: bindTrueCount, state: stateSum, read: readSum,
		doc: "The number of rows where `condition` is true; NULL if it is NULL for all."},
	{name: "approx_count_distinct", aliases: "ndv", parameters: "x", bind: bindDistinctCount, state: stateSketch, read: readEstimate, zeroIfEmpty: true,
		doc: "An estimate of the number of distinct values, with a standard error of 2.3%."},
	{name: "sum", parameters: "x", bind: bindSum, state: stateSum, read: readSum,
		doc: "The sum: BIGINT for integers, DECIMAL(38, s) for decimals, else DOUBLE. It is an error if the exact sum does not fit."},
	{name: "avg", aliases: "mean", parameters: "x", bind: bindAverage, state: stateSum, read: readAverage, counts: true,
		doc: "The mean: DOUBLE for numbers, TIMESTAMP for dates, else the type of `x`."},
	{name: "product", parameters: "x", bind: bindDoubles, state: stateProduct, read: readProduct,
		doc: "The product, as a DOUBLE."},
	{name: "geomean", aliases: "geometric_mean", parameters: "x", bind: bindDoubles, state: stateLogarithms, read: readStatistic(logarithms.geometricMean),
		doc: "The geometric mean."},
	{name: "min", parameters: "x", bind: bindComparable, state: stateMin, read: readValue, doc: "The least value."},
	{name: "max", parameters: "x", bind: bindComparable, state: stateMax, read: readValue, doc: "The greatest value."},
	{name: "bool_and", aliases: "every", parameters: "condition", bind: bindBoolean, state: stateMin, read: readValue,
		doc: "Whether all values are true."},
	{name: "bool_or", parameters: "condition", bind: bindBoolean, state: stateMax, read: readValue, doc: "Whether any value is true."},
	{name: "bit_and", parameters: "x", bind: bindBits, state: stateBitAnd, read: readValue, doc: "The bitwise AND of integers."},
	{name: "bit_or", parameters: "x", bind: bindBits, state: stateBitOr, read: readValue, doc: "The bitwise OR of integers."},
	{name: "bit_xor", parameters: "x", bind: bindBits, state: stateBitXor, read: readValue, doc: "The bitwise XOR of integers."},

	{name: "any_value", parameters: "x", bind: bindAny, state: stateFirst, read: readValue, doc: "The first value that is not NULL."},
	{name: "first", aliases: "arbitrary", parameters: "x", bind: bindAny, state: stateFirst, read: readValue, keepsNull: true,
		doc: "The first value, even if it is NULL."},
	{name: "last", parameters: "x", bind: bindAny, state: stateLast, read: readValue, keepsNull: true,
		doc: "The last value, even if it is NULL."},
	{name: "arg_min", aliases: "argmin min_by", parameters: "x, key", bind: bindComparable, state: stateArgMin, read: readValue,
		doc: "The `x` of the first row with the least `key`, among rows where neither is NULL."},
	{name: "arg_max", aliases: "argmax max_by", parameters: "x, key", bind: bindComparable, state: stateArgMax, read: readValue,
		doc: "The `x` of the first row with the greatest `key`, among rows where neither is NULL."},
	{name: "arg_min_null", parameters: "x, key", bind: bindComparable, state: stateArgMin, read: readValue, keepsNull: true,
		doc: "Like `arg_min`, but `x` may be NULL."},
	{name: "arg_max_null", parameters: "x, key", bind: bindComparable, state: stateArgMax, read: readValue, keepsNull: true,
		doc: "Like `arg_max`, but `x` may be NULL."},

	{name: "string_agg", aliases: "group_concat listagg", parameters: "text, [separator]", bind: bindStringAgg, state: stateOrderedRows, read: readJoined, constant: true,
		doc: "The strings joined by `separator`, or by commas. Takes an ORDER BY."},
	{name: "mode", parameters: "x", bind: bindComparable, state: stateOrderedRows, read: readMode,
		doc: "The most frequent value; of several, the one that comes first."},
	{name: "entropy", parameters: "x", bind: bindEntropy, state: stateOrderedRows, read: readEntropy, zeroIfEmpty: true,
		doc: "The Shannon entropy of the values, in bits."},
	{name: "median", aliases: "appx_median", parameters: "x", bind: bindMedian, state: stateValues, read: readQuantile, continuous: true,
		doc: "The middle value. Of two, their mean if they are numbers or times, else the lower."},
	{name: "quantile_cont", parameters: "x, fraction", bind: bindContinuousQuantile, state: stateValues, read: readQuantile, continuous: true, constant: true,
		doc: "The value at `fraction` of the way from least to greatest, interpolated. A negative `fraction` counts from the greatest."},
	{name: "quantile_disc", aliases: "quantile", parameters: "x, fraction", bind: bindDiscreteQuantile, state: stateValues, read: readQuantile, constant: true,
		doc: "The least value that `fraction` of all values do not exceed."},

	statistic("var_samp", "variance variance_samp", "The sample variance.", moments.sampleVariance),
	statistic("var_pop", "variance_pop", "The population variance.", moments.variance),
	statistic("stddev_samp", "stddev", "The sample standard deviation.", func(m moments) (float64, bool) {
		variance, ok := m.sampleVariance()
		return math.Sqrt(variance), ok
	}),
	statistic("stddev_pop", "", "The population standard deviation.", func(m moments) (float64, bool) {
		return math.Sqrt(m.squares() / m.count), true
	}),
	statistic("sem", "", "The standard error of the mean.", func(m moments) (float64, bool) { return math.Sqrt(m.squares()) / m.count, true }),
	shapeStatistic("skewness", "The sample skewness.", shape.skewness),
	shapeStatistic("kurtosis", "The sample excess kurtosis.", shape.sampleKurtosis),
	shapeStatistic("kurtosis_pop", "The population excess kurtosis.", shape.kurtosis),

	pairStatistic("covar_samp", "The sample covariance.", func(m pairMoments) (float64, bool) { return m.products() / (m.x.count - 1), m.x.count > 1 }),
	pairStatistic("covar_pop", "The population covariance.", func(m pairMoments) (float64, bool) { return m.products() / m.x.count, true }),
	pairStatistic("corr", "Pearson's correlation coefficient.", func(m pairMoments) (float64, bool) { return m.correlation(), true }),
	pairStatistic("regr_slope", "The slope of the least-squares line.", func(m pairMoments) (float64, bool) { return m.slope(), true }),
	pairStatistic("regr_intercept", "Where the least-squares line crosses `x` = 0.", pairMoments.intercept),
	pairStatistic("regr_r2", "The coefficient of determination.", pairMoments.determination),
	pairStatistic("regr_avgx", "The mean of `x`.", func(m pairMoments) (float64, bool) { return m.x.mean(), true }),
	pairStatistic("regr_avgy", "The mean of `y`.", func(m pairMoments) (float64, bool) { return m.y.mean(), true }),
	pairStatistic("regr_sxx", "The sum of squared deviations of `x`.", func(m pairMoments) (float64, bool) { return m.x.squares(), true }),
	pairStatistic("regr_syy", "The sum of squared deviations of `y`.", func(m pairMoments) (float64, bool) { return m.y.squares(), true }),
	pairStatistic("regr_sxy", "The sum of products of deviations.", func(m pairMoments) (float64, bool) { return m.products(), true }),
	{name: "regr_count", parameters: "y, x", bind: bindPairCount, read: readCount, counts: true, zeroIfEmpty: true,
		doc: "The number of rows where neither is NULL."},
}

// statistic declares a function of one column's moments. A result of false stands for NULL.
func statistic(name, aliases, doc string, result func(moments) (float64, bool)) *function {
	return &function{name: name, aliases: aliases, parameters: "x", doc: doc, bind: bindDoubles, state: stateMoments, read: readStatistic(result)}
}

// shapeStatistic is like statistic, for the third and fourth moments.
func shapeStatistic(name, doc string, result func(shape) (float64, bool)) *function {
	return &function{name: name, parameters: "x", doc: doc, bind: bindDoubles, state: stateShape, read: readStatistic(result)}
}

// pairStatistic is like statistic, for two columns.
func pairStatistic(name, doc string, result func(pairMoments) (float64, bool)) *function {
	return &function{name: name, parameters: "y, x", doc: doc, bind: bindDoubles, state: statePairMoments, read: readStatistic(result)}
}
