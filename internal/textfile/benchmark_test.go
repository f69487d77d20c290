package textfile

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/fstest"

	"github.com/oribi-db/oribi/operators/pipeline"
)

func BenchmarkSurvey(b *testing.B) {
	random, text := rand.New(rand.NewPCG(1, 2)), []byte("id,part,count,price,rate,flag,day,note\n")
	for id := range 200_000 {
		text = fmt.Appendf(text, "%d,%d,%d,%.2f,%.2f,N,%d-%02d-%02d,a note of some length\n",
			id, random.IntN(200_000), random.IntN(50), 1e5*random.Float64(), random.Float64(), 1990+random.IntN(9), 1+random.IntN(12), 1+random.IntN(28))
	}
	host := Host{
		Files: fstest.MapFS{"t": {Data: text}}, Cache: &Cache{},
		Instance: pipeline.NewInstance(b.Context(), pipeline.Config{Pool: pipeline.NewPool(1), Threads: 1}),
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := Open(host, Options{Syntax: Syntax{Format: CSV}}, "t"); err != nil {
			b.Fatal(err)
		}
	}
}
