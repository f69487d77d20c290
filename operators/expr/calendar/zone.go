package calendar

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/oribi-db/oribi/vector"
)

// A Zone is a time zone. The zero value is UTC.
type Zone struct{ location *time.Location }

// loaded holds the zones that were read from the system's database, by name.
var loaded sync.Map

// LoadZone returns the zone with a name such as Europe/Paris, or an offset such as +02:00.
// Names come from the system's database, or from time/tzdata if the program imports that.
func LoadZone(name string) (Zone, error) {
	if name == "" || strings.EqualFold(name, "UTC") || strings.EqualFold(name, "Z") {
		return Zone{}, nil
	}
	if s := (scanner{name}); name[0] == '+' || name[0] == '-' {
		if offset, ok := s.offset(); ok && s.text == "" {
			return Zone{time.FixedZone(name, int(offset))}, nil
		}
	}
	if zone, ok := loaded.Load(name); ok {
		return zone.(Zone), nil
	}
	name = strings.Clone(name) // it may lie in a batch
	location, err := time.LoadLocation(name)
	if err != nil || name == "Local" || name == "localtime" || strings.Contains(name, ".") || strings.Contains(name, "//") {
		return Zone{}, fmt.Errorf("unknown time zone %q; write a name such as 'Europe/Paris'", name)
	}
	loaded.Store(name, Zone{location})
	return Zone{location}, nil
}

// At returns the zone's abbreviation at an instant, and how many microseconds it is ahead of UTC.
func (z Zone) At(instant int64) (abbreviation string, offset int64) {
	if z.location == nil {
		return "UTC", 0
	}
	abbreviation, seconds := time.UnixMicro(instant).In(z.location).Zone()
	return abbreviation, int64(seconds) * MicrosPerSecond
}

// Offset returns how many microseconds the zone is ahead of UTC at an instant.
func (z Zone) Offset(instant int64) int64 {
	_, offset := z.At(instant)
	return offset
}

// WallOffset is Offset for a reading of the zone's clocks. A reading that comes twice
// is the later one; one that the clocks skip counts as if they had not changed yet.
func (z Zone) WallOffset(wall int64) int64 {
	if after := z.Offset(wall + MicrosPerDay); z.Offset(wall-after) == after {
		return after
	}
	return z.Offset(wall - MicrosPerDay)
}

// Wall returns what the zone's clocks show at an instant.
func (z Zone) Wall(instant int64) int64 { return instant + z.Offset(instant) }

// Instant returns when the zone's clocks show a time.
func (z Zone) Instant(wall int64) int64 { return wall - z.WallOffset(wall) }

// Add returns an instant plus an interval, whose months and days are counted on the zone's clocks.
func (z Zone) Add(instant int64, interval vector.Interval) (int64, error) {
	if interval.Months != 0 || interval.Days != 0 {
		wall, err := Add(z.Wall(instant), vector.Interval{Months: interval.Months, Days: interval.Days})
		if err != nil {
			return 0, err
		}
		instant = z.Instant(wall)
	}
	return Add(instant, vector.Interval{Micros: interval.Micros})
}
