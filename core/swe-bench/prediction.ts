export type Prediction = object;
