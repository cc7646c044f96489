// Python draws the pages' HTML, so the checker cannot know which kind of element a selector finds.
interface ParentNode {
  querySelector(selector: string): any;
  querySelectorAll(selector: string): NodeListOf<any>;
}
interface Element {
  closest(selector: string): any;
}
interface UIEvent {
  readonly target: any;
}

interface Window {
  pairloomSingleClicks?: boolean;
  pairloomTypedNames?: boolean;
}
