// What the two editors have in common.

export interface Editor {
  /** Shows other text, without reporting that as an edit. */
  show(text: string): void;
  /** Reports an edit that is still waiting to be. */
  flush(): void;
  destroy(): void;
}

export interface EditorOptions {
  parent: HTMLElement;
  text: string;
  editable: boolean;
  /** The user is typing, and `onEdit` will follow. */
  onTouch: () => void;
  /** `faithful` is false if the text may not mean what the editor shows. */
  onEdit: (text: string, faithful: boolean) => void;
  /** What the editor shows could not be turned into Markdown. */
  onFailure: () => void;
}
