package function

func declareBits(*registry)               {}
func declareConditionals(*registry)       {}
func declareMathematics(*registry)        {}
func declareRounding(*registry)           {}
func declareEncodings(*registry)          {}
func declareFormats(*registry)            {}
func declareRegularExpressions(*registry) {}
