package calendar

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestTextReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	signed := func(bits int) int64 { return int64(random.Uint64()) >> (64 - bits + random.IntN(bits)) }
	for range 20_000 {
		ticks, digits := signed(47), 3*random.IntN(4)
		text := string(AppendTimestamp(nil, ticks, digits))
		reading, err := ParseTimestamp(text)
		if got, _ := reading.Wall(digits); err != nil || got != ticks {
			t.Fatalf("%s read as %d, %v; want %d", text, got, err, ticks)
		}
		interval, _ := MakeInterval(signed(20), signed(20), signed(60))
		text = string(AppendInterval(nil, interval))
		if got, err := ParseInterval(text); err != nil || got != interval {
			t.Fatalf("%s read as %v, %v", text, got, err)
		}
	}
}

func TestEachWayToNameADayReadsBack(t *testing.T) {
	for _, format := range []string{"%x", "%-d %B %Y", "%Y %j", "%G %V %u", "%Y %U %w", "%Y %W %a"} {
		layout, err := ParseLayout(format)
		if err != nil {
			t.Fatal(err)
		}
		for date := DateOf(1995, 1, 1); date < DateOf(2025, 1, 1); date++ {
			text := string(layout.Append(nil, Midnight(date), "", 0))
			if got, err := layout.Parse(text); err != nil || got.Date != date {
				t.Fatalf("%q in %q read as %v, %v", text, format, Midnight(got.Date), err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2020-01-02 03:04:05.6+07:30", "1.5 years -3:00 ago", "-5877641-06-25", "24:00:00", "%-"} {
		f.Add(seed, "%Y-%m-%d %T.%f%z")
	}
	f.Fuzz(func(t *testing.T, text, format string) {
		if r, err := ParseTimestamp(text); err == nil && (r.Nanos < 0 || r.Nanos > int64(24*time.Hour) || max(r.Date, -r.Date) >= math.MaxInt32) {
			t.Errorf("%q read as %+v", text, r)
		}
		if interval, err := ParseInterval(text); err == nil && Negate(Negate(interval)) != interval {
			t.Errorf("%q read as %+v", text, interval)
		}
		if layout, err := ParseLayout(format); err == nil {
			if r, err := layout.Parse(text); err == nil && r.Nanos >= int64(24*time.Hour) {
				t.Errorf("%q in %q read as %+v", text, format, r)
			}
		}
	})
}
