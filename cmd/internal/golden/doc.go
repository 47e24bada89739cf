// Package golden holds the tests that every later release must pass: what each
// released format wrote, kept in fixtures/golden, still reads and answers as it
// did. docs/compatibility.md says what is promised.
package golden
