// Package golden holds the tests that every later release must pass: what
// format 1 wrote, kept in fixtures/golden/format-1, still reads and answers
// as it did. docs/compatibility.md says what is promised.
package golden
