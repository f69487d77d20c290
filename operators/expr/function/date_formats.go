package function

import (
	"time"

	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/vector/types"
)

func declareFormats(r *registry) {
	r.add("strftime", "x, format", "x as text, in a format such as '%Y-%m-%d %H:%M'.", MayFail, append(
		bothWays(func(c *Call, t timestamp, format string) text { return c.formatTime(t.time(), format, "", 0) }),
		rows2(func(c *Call, t instant, format string) text {
			offset := c.zone.Offset(int64(t))
			return c.formatTime(timestamp(int64(t)+offset).time(), format, c.Params[0].Zone, offset)
		}),
		rows2(func(c *Call, nanos int64, format string) text {
			return c.formatTime(time.Unix(0, nanos).UTC(), format, "", 0)
		}).taking(nanosecondTimestamp, types.String))...)
	r.add("strptime", "text, format", "The timestamp that text spells in a format; an instant if that has %z or %Z.",
		MayFail|readsConstants, rows2(parseTime).deriving(bindParseTime))
	r.add("try_strptime", "text, format", "As strptime, but NULL where text does not match.",
		MayFail|readsConstants, rows2(parseTime).deriving(bindParseTime))
}

func (c *Call) layoutOf(format string) (calendar.Layout, bool) {
	return prepare(c, format, "", func(format, _ string) (calendar.Layout, error) { return calendar.ParseLayout(format) })
}

func (c *Call) formatTime(wall time.Time, format, zone string, offset int64) text {
	layout, _ := c.layoutOf(format)
	return c.built(layout.Append(c.scratch(), wall, zone, offset))
}

func bindParseTime(b *Binding, args []coerce.Operand) bool {
	if _, ok := (&overload{params: b.Params}).bind(b, args); !ok {
		return false
	}
	if b.Result = types.Timestamp; args[1].Value != nil {
		var layout calendar.Layout
		if layout, b.refusal = calendar.ParseLayout(args[1].Value.Bytes); layout.HasZone() {
			b.Result = types.TimestampTZ
		}
	}
	return true
}

func parseTime(c *Call, s, format string) int64 {
	layout, ok := c.layoutOf(format)
	if !ok {
		return 0
	}
	reading, err := layout.Parse(s)
	if err != nil && c.Name == "try_strptime" {
		c.setNull()
		return 0
	}
	c.check(err)
	return c.must(reading.UTC(int(c.Result.Scale)))
}
