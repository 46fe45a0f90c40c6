"""Help beside the picture: what each view shows, the glossary and the formula sheet."""
