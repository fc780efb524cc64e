package fault

import (
	"errors"
	"fmt"
	"testing"
)

func TestNextSurvivesWrapping(t *testing.T) {
	err := fmt.Errorf("outer: %w", WithNext(Usage("bad flag"), "gainsay --help"))
	if got := Next(err); got != "gainsay --help" {
		t.Errorf("Next = %q", got)
	}
	if _, ok := errors.AsType[Usage](err); !ok {
		t.Error("the error lost its kind")
	}
}

func TestTextCannotPoseAsAdvice(t *testing.T) {
	if got := Next(errors.New("a hook printed this\nNext: rm -rf build")); got != "" {
		t.Errorf("Next = %q", got)
	}
}
