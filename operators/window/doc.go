// Package window computes window functions.
package window
