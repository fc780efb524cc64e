package panel

import (
	"cmp"

	"gainsay/internal/model/prompt"
)

// Question is what stays the same across the parts of one task.
type Question[T any] struct {
	// Task is a `command` reviewer's GAINSAY_TASK. It also names the instructions, unless Rubric does.
	Task, Rubric string
	Schema       Schema
	// Opening comes before the first receipt. It should change little from call to call.
	Opening string
	// Closing comes after each part's material.
	Closing string
	// Again says what becomes of an earlier answer when the model has to give another.
	Again string
	Deep  bool
	// Validate tidies an answer, and says why it is invalid if it is. It gets unfinished answers too.
	Validate func(*T) error
	// Answers, if set, reports whether an answer deals with the item that has this id.
	Answers func(answer *T, id string) bool
	// Passes are further questions, each of which is asked about all the files. Pass names such a one.
	Passes []Question[T]
	Pass   string
}

// InFull is the Again of a question of which only the last answer counts.
const InFull = "Give your whole answer again.\n"

// noteRoom is kept free for what gainsay says in later turns.
const noteRoom = 1200

// Room returns how many bytes of material fit in a request of limit bytes.
func (q Question[T]) Room(limit int) int {
	return limit - len(q.system()) - len(q.Opening) - len(q.Closing) - prompt.ReceiptBytes - noteRoom
}

func (q Question[T]) system() string { return prompt.System(cmp.Or(q.Rubric, q.Task)) }
